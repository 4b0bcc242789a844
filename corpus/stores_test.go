//go:build unix

package corpus_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chaff/chaff/corpus"
)

func maildir() tree {
	return tree{
		"M/cur/1:2,S": trap, "M/cur/2:2,ST": mail, "M/cur/3:2,Sa": mail, "M/new/4": mail, "M/tmp/5": mail,
		"M/dovecot-keywords": "0 $Junk\n", "M/dovecot.index": "x", "M/subscriptions": "Junk\n",
		"M/.Junk/cur/6:2,": mail, "M/.Junk/cur/7:2,Sa": mail, "M/.Junk/dovecot-keywords": "0 NonJunk\n",
		"M/.Junk.Old/cur/8:2,S": "Subject: ham\tnot a table\n", "M/.Sent/cur/9:2,S": mail, "M/.Trash/cur/10:2,S": mail,
	}
}

func TestMaildirLabelsItself(t *testing.T) {
	maildir().enter(t)
	expect(t, learning(), "M", "ham M/cur/1:2,S", "ham M/cur/3:2,Sa", "spam M/.Junk/cur/6:2,", "spam M/.Junk/cur/7:2,Sa", "spam M/.Junk.Old/cur/8:2,S",
		"- M: 1 deleted", "- M: 1 unread and under a week old",
		"- M/.Sent: 1 sent mail", "- M/.Trash: 1 trash")
}

// Thunderbird's filter marked both, and the user then moved each to where it belongs.
func TestFolderBeatsKeyword(t *testing.T) {
	tree{
		"T/Inbox": boxed("X-Mozilla-Status: 0001", "X-Mozilla-Keys: junk"), "T/Inbox.msf": "x",
		"T/Junk": boxed("X-Mozilla-Status: 0001", "X-Mozilla-Keys: nonjunk"),
	}.enter(t)
	expect(t, learning(), "T", "ham T/Inbox", "spam T/Junk")
	must(t, os.Remove("T/Junk"))
	expect(t, learning(), "T", "ham T/Inbox", "! no junk folder")
}

func TestUnreadMailIsHamAfterAWeek(t *testing.T) {
	tree{"M/new/1": mail, "M/cur/": "", "M/.Spam/cur/": ""}.enter(t)
	expect(t, corpus.Options{Labelled: true, Now: time.Now().AddDate(0, 0, 6)}, "M", "- M: 1 unread and under a week old")
	expect(t, corpus.Options{Labelled: true, Now: time.Now().AddDate(0, 0, 8)}, "M", "ham M/new/1")
}

func TestJunkInsideHamIsNotHam(t *testing.T) {
	maildir().enter(t)
	expect(t, learning(), "ham=M", "ham M/cur/1:2,S", "ham M/cur/3:2,Sa", "ham M/new/4", "- M: 1 deleted",
		"- M/.Junk: 2 junk, so not ham", "- M/.Junk.Old: 1 junk, so not ham", "- M/.Sent: 1 sent mail", "- M/.Trash: 1 trash")
	expect(t, learning(), "ham=M/.Junk.Old", "ham M/.Junk.Old/cur/8:2,S")
}

func TestClassifyingLeavesOutOnlyDeletedMail(t *testing.T) {
	maildir().enter(t)
	expect(t, classifying(), "M", "M/cur/1:2,S", "M/cur/3:2,Sa", "M/new/4", "M/.Junk/cur/6:2,", "M/.Junk/cur/7:2,Sa",
		"M/.Junk.Old/cur/8:2,S", "M/.Sent/cur/9:2,S", "M/.Trash/cur/10:2,S", "- M: 1 deleted")
}

func TestPartsOfAMaildirAreStillOneMessageEach(t *testing.T) {
	maildir().enter(t)
	expect(t, classifying(), "M/cur/1:2,S M/cur", "M/cur/1:2,S", "M/cur/1:2,S", "M/cur/3:2,Sa", "- M/cur: 1 deleted")
}

func TestAccountWithoutJunkSaysHowToNameIt(t *testing.T) {
	tree{"M/cur/1:2,S": mail, "M/new/": "", "M/.Rubbish/cur/2:2,S": mail}.enter(t)
	expect(t, learning(), "M", "ham M/cur/1:2,S", "ham M/.Rubbish/cur/2:2,S", "! name the junk folder with Source{Label: spam}")
	expect(t, learning(), "M spam=M/.Rubbish", "ham M/cur/1:2,S", "spam M/.Rubbish/cur/2:2,S")
	expect(t, learning(), "ham=M spam=./M/.Rubbish/", "ham M/cur/1:2,S", "spam ./M/.Rubbish/cur/2:2,S")
}

const suspect = " 1 its name suggests spam; to learn it, name it with Source{Label: spam} or Source{Label: ham}"

func TestFolderWhoseNameSuggestsSpamWaitsForALabel(t *testing.T) {
	tree{
		"M/cur/1:2,S": mail, "M/.Junk/cur/2:2,S": mail, "M/.Junk.LearnHam/cur/3:2,S": mail,
		"M/.Junkyard/cur/4:2,S": mail, "M/.LearnSpam/cur/5:2,S": mail,
		"saved/a": mail, "saved/spam-old/b": mail, "saved/Quarantine.mbox": boxed(),
	}.enter(t)
	known := []string{"ham M/cur/1:2,S", "spam M/.Junk/cur/2:2,S", "ham M/.Junk.LearnHam/cur/3:2,S"}
	expect(t, learning(), "M", append(known, "- M/.Junkyard:"+suspect, "- M/.LearnSpam:"+suspect)...)
	expect(t, learning(), "M ham=M/.Junkyard spam=M/.LearnSpam", append(known, "ham M/.Junkyard/cur/4:2,S", "spam M/.LearnSpam/cur/5:2,S")...)
	expect(t, learning(), "ham=saved", "ham saved/a", "- saved/Quarantine.mbox:"+suspect, "- saved/spam-old:"+suspect)
	expect(t, learning(), "spam=saved", "spam saved/Quarantine.mbox", "spam saved/a", "spam saved/spam-old/b")
}

func TestTakeoutIsNotSuspectForItsName(t *testing.T) {
	const path = "Takeout/Mail/All mail Including Spam and Trash.mbox"
	tree{path: boxed("X-Gmail-Labels: Archived") + boxed("X-Gmail-Labels: Spam") + boxed("X-Gmail-Labels: Junkyard"),
		"Junkyard.mbox": boxed("X-Gmail-Labels: Junkyard")}.enter(t)
	expect(t, learning(), "Takeout", "ham "+path+":1", "spam "+path+":2", "- "+path+" (Junkyard):"+suspect)
	expect(t, learning(), "ham=Junkyard.mbox", "ham Junkyard.mbox")
}

func TestMaildirFilesRenamedDuringTheScan(t *testing.T) {
	tree{"M/cur/1:2,S": mail, "M/cur/2:2,": mail, "M/new/3": mail, "M/new/4": mail}.enter(t)
	var got []string
	for d, err := range corpus.Read(sources("M"), classifying()) {
		must(t, err)
		if got = append(got, d.Source); len(got) == 1 {
			must(t, os.Rename("M/cur/2:2,", "M/cur/2:2,S"))
			must(t, os.Remove("M/new/4"))
		} else if len(got) == 2 {
			must(t, os.Rename("M/new/3", "M/cur/3:2,S"))
		}
	}
	if want := "[M/cur/1:2,S M/cur/2:2,S M/cur/3:2,S]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestMaildirsSideBySide(t *testing.T) {
	tree{"A/work/INBOX/cur/1:2,S": mail, "A/work/[Gmail]/Spam/cur/2:2,": zipped(t, trap)}.enter(t)
	expect(t, learning(), "A", "ham A/work/INBOX/cur/1:2,S", "spam A/work/[Gmail]/Spam/cur/2:2,")
}

func TestSeveralAccountsUnderOneRootAreNoClasses(t *testing.T) {
	tree{
		"A/home/cur/1:2,S": mail, "A/home/.Junk/cur/2:2,": mail, "A/work/INBOX/cur/3:2,S": mail, "A/work/Sent/cur/4:2,S": mail,
		"B/home/Inbox/cur/1:2,S": mail, "B/home/Inbox/.uidvalidity": "1\n", "B/home/[Gmail]/Spam/cur/2:2,": mail, "B/work/Inbox/cur/3:2,S": mail,
		"C/billing/cur/1:2,S": mail, "C/billing/.uidvalidity": "1\n", "C/sales/INBOX/cur/2:2,S": mail,
	}.enter(t)
	expect(t, learning(), "A", "ham A/home/cur/1:2,S", "spam A/home/.Junk/cur/2:2,", "ham A/work/INBOX/cur/3:2,S", "- A/work/Sent: 1 sent mail")
	expect(t, learning(), "B", "ham B/home/Inbox/cur/1:2,S", "spam B/home/[Gmail]/Spam/cur/2:2,", "ham B/work/Inbox/cur/3:2,S")
	expect(t, learning(), "C", "billing C/billing/cur/1:2,S", "sales C/sales/INBOX/cur/2:2,S")
}

func TestMHFolders(t *testing.T) {
	tree{
		"Mail/inbox/.mh_sequences": "cur: 2\nunseen: 3-5\n", "Mail/inbox/2": trap, "Mail/inbox/4": mail, "Mail/inbox/10": mail,
		"Mail/inbox/,7": mail, "Mail/spam/1": trap, "Mail/context": "Current-Folder: inbox\n",
	}.enter(t)
	expect(t, learning(), "Mail", "ham Mail/inbox/2", "ham Mail/inbox/10", "spam Mail/spam/1",
		"- Mail: 1 not mail", "- Mail/inbox: 1 unread and under a week old", "- Mail/inbox: 1 deleted")
	expect(t, classifying(), "Mail/inbox/2", "Mail/inbox/2")
}

func TestMboxesNamedForYearsAreNoMHFolder(t *testing.T) {
	tree{"old/2019": trap}.enter(t)
	expect(t, classifying(), "old", "old/2019:1", "old/2019:2")
}

func TestThunderbirdProfile(t *testing.T) {
	read := "X-Mozilla-Status: 0001"
	tree{
		"P/prefs.js": "", "P/notes": mail, "P/cache/1": mail,
		"P/Mail/host/Inbox": boxed(read) + boxed("X-Mozilla-Status: 0009"), "P/Mail/host/Inbox.msf": "x",
		"P/Mail/host/Inbox.sbd/Work": boxed(read), "P/Mail/host/Junk": boxed(), "P/Mail/host/Trash": boxed(read),
		"P/Mail/host/Drafts": "", "P/Mail/host/popstate.dat": "x",
	}.enter(t)
	for _, path := range []string{"P", "P/Mail", "P/Mail/host"} {
		expect(t, learning(), path, "ham P/Mail/host/Inbox:1", "spam P/Mail/host/Junk", "ham P/Mail/host/Inbox.sbd/Work",
			"- P/Mail/host/Inbox: 1 deleted", "- P/Mail/host/Trash: 1 trash")
	}
}

func received(daysAgo int) string {
	return "Received: by mx; " + time.Now().AddDate(0, 0, -daysAgo).Format(time.RFC1123Z)
}

// The files were all downloaded just now, and their names have no flags.
func TestThunderbirdMaildir(t *testing.T) {
	const host = "P/Mail/host/"
	tree{
		"P/prefs.js": "", host + "Inbox.msf": "x", host + "Junk.msf": "x", host + "Inbox/tmp/": "",
		host + "Inbox/cur/1.eml": boxed("X-Mozilla-Status: 0001", received(0)),
		host + "Inbox/cur/2.eml": boxed("X-Mozilla-Status: 0000", received(0)),
		host + "Inbox/cur/3.eml": received(30) + "\n" + mail,
		host + "Inbox/cur/4.eml": boxed("X-Mozilla-Status: 0009"),
		host + "Junk/cur/5.eml":  mail,
	}.enter(t)
	expect(t, learning(), "P", "ham "+host+"Inbox/cur/1.eml", "ham "+host+"Inbox/cur/3.eml", "spam "+host+"Junk/cur/5.eml",
		"- "+host+"Inbox: 1 unread and under a week old", "- "+host+"Inbox: 1 deleted")
}

// Every message says that it was read, even the spam that came this morning.
func TestThunderbirdIMAPFoldersWithNoIndex(t *testing.T) {
	const host, read = "P/ImapMail/imap.spamless.example/", "X-Mozilla-Status: 0001"
	tree{
		"P/prefs.js": "", host + "INBOX.msf": "x", host + "INBOX": boxed(read, received(30)) + boxed(read, received(0)),
		host + "[Gmail].sbd/Spam": boxed(read, received(0)),
	}.enter(t)
	var warnings []string
	opts := corpus.Options{Labelled: true, Warned: func(w string) { warnings = append(warnings, w) }}
	expect(t, opts, "P", "ham "+host+"INBOX:1", "spam "+host+"[Gmail].sbd/Spam", "- "+host+"INBOX: 1 unread and under a week old")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "Compact Folders") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestTakeout(t *testing.T) {
	const path = "Takeout/Mail/All.mbox"
	tree{path: boxed("X-GM-THRID: 1") + boxed("X-Gmail-Labels: Spam,Unread") + boxed("X-Gmail-Labels: Papierkorb") +
		boxed("X-Gmail-Labels: Inbox,Unread", "Date: "+time.Now().Format(time.RFC1123Z))}.enter(t)
	for _, arg := range []string{path, "Takeout/Mail", "Takeout"} {
		expect(t, learning(), arg, "ham "+path+":1", "spam "+path+":2",
			"- "+path+" (Papierkorb): 1 trash", "- "+path+" (Inbox): 1 unread and under a week old")
	}
	expect(t, learning(), "ham="+path, "ham "+path+":1", "ham "+path+":4",
		"- "+path+" (Spam): 1 junk, so not ham", "- "+path+" (Papierkorb): 1 trash")
}

func TestAppleMail(t *testing.T) {
	emlx := func(flags int) string {
		return fmt.Sprintf("%d   \n%s<plist><dict><key>flags</key>\n<integer>%d</integer></dict></plist>", len(mail), mail, flags)
	}
	const inbox = "V10/A/INBOX.mbox/B/Data/"
	tree{
		inbox + "Messages/1.emlx": emlx(1), inbox + "Messages/2.emlx": emlx(3), inbox + "Attachments/1/2/a.eml": mail,
		"V10/A/Junk.mbox/B/Data/Messages/3.partial.emlx": emlx(0), "V10/A/Junk.mbox/Info.plist": "x",
		"short.emlx": "999\n" + mail,
	}.enter(t)
	expect(t, learning(), "V10", "ham "+inbox+"Messages/1.emlx", "spam V10/A/Junk.mbox/B/Data/Messages/3.partial.emlx", "- V10/A/INBOX.mbox: 1 deleted")
	expectData(t, classifying(), inbox+"Messages/1.emlx", mail)
	expect(t, classifying(), "short.emlx", "! shorter than its byte count")
}

func TestIMAPFolderDataIsNoMessage(t *testing.T) {
	tree{"box": boxed("X-IMAP: 1 2") + boxed("X-IMAP: 1 2")}.enter(t)
	expect(t, classifying(), "box", "box:2")
}

func TestClassFoldersAreNoAccount(t *testing.T) {
	tree{
		"C/Ham/a": mail, "C/inbox/b": "text", "C/junk/box": trap, "C/new/c": mail, "C/sent/sent.mbox": trap, "C/spam/cur/d:2,": mail,
		"C/trash/deep/e": mail, "C/README": "x", "C/.git/config": "x", "C/Ham/.DS_Store": "x",
	}.enter(t)
	expect(t, learning(), "C", "ham C/Ham/a", "inbox C/inbox/b", "junk C/junk/box:1", "junk C/junk/box:2", "new C/new/c",
		"sent C/sent/sent.mbox:1", "sent C/sent/sent.mbox:2", "spam C/spam/cur/d:2,", "trash C/trash/deep/e", "- C: 1 files outside the class folders")
}

func TestFoldersThatCarryNoLabels(t *testing.T) {
	tree{"flat/a": mail, "flat/b": mail, "set/train/x/a": mail, "set/test/x/a": mail}.enter(t)
	expect(t, learning(), "flat set", "! flat: has no class folders", "! give set/train")
}

func TestLinksAndPipes(t *testing.T) {
	tree{"D/in/a": mail, "outside/b": mail}.enter(t)
	for link, target := range map[string]string{"D/in/loop": "..", "D/in/out": "../../outside", "D/broken": "nowhere", "outside/up": ".."} {
		must(t, os.Symlink(target, link))
	}
	must(t, syscall.Mkfifo("D/pipe", 0o600))
	expect(t, classifying(), "D", "! D/broken: no such file", "D/in/a", "D/in/out/b", "- D: 1 pipes, sockets and devices",
		"- D/in/loop: 1 links to folders already covered", "- D/in/out/up: 1 links to folders already covered")
}

func TestMailSavedInPlainFoldersNamedInboxAndJunkIsAnAccount(t *testing.T) {
	tree{
		"saved/Inbox/a.eml": mail, "saved/Junk/b.eml": mail, "saved/Trash/c.eml": mail, "saved/Work/d.eml": mail,
		"boxes/Posteingang/2020/all.gz": zipped(t, boxed("Status: RO")), "boxes/Spam.mbox": boxed(),
		"notes/inbox/a.txt": "call Ann", "notes/junk/b.txt": "old idea",
		"sorted/junk/a.eml": mail, "sorted/work/b.eml": mail,
	}.enter(t)
	expect(t, learning(), "saved", "ham saved/Inbox/a.eml", "spam saved/Junk/b.eml", "ham saved/Work/d.eml", "- saved/Trash: 1 trash")
	expect(t, learning(), "boxes", "spam boxes/Spam.mbox", "ham boxes/Posteingang/2020/all.gz")
	expect(t, learning(), "notes", "inbox notes/inbox/a.txt", "junk notes/junk/b.txt")
	expect(t, learning(), "sorted", "junk sorted/junk/a.eml", "work sorted/work/b.eml")
	expect(t, corpus.Options{Labelled: true, Kind: "text"}, "saved",
		"Inbox saved/Inbox/a.eml", "Junk saved/Junk/b.eml", "Trash saved/Trash/c.eml", "Work saved/Work/d.eml")
}
