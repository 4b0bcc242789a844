//go:build unix

package corpus_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

const imapHost = "P/ImapMail/host/"

// Cells of Thunderbird's index.
const (
	imapFolder, localFolder = "(flags=2004)", "(flags=4)"

	isRead, isUnread = "(flags=81)", "(flags=80)"
	markedJunk       = "(junkscore=100)(junkscoreorigin=user)"
	filteredAsJunk   = "(junkscore=100)(junkscoreorigin=plugin)"
	markedNotJunk    = "(junkscore=0)(junkscoreorigin=user)"
)

// msf returns an index with these cells for its folder, and for each message.
func msf(folder string, messages ...string) string {
	var rows strings.Builder
	for i, cells := range messages {
		fmt.Fprintf(&rows, "[%X%s]", i+1, cells)
	}
	return `// <!-- <mdb:mork:z v="1.4"/> -->
< <(a=c)> (80=ns:msg:db:row:scope:msgs:all)(81=ns:msg:db:row:scope:dbfolderinfo:all)>
{1:^80 ` + rows.String() + "}{1:^81 [1" + folder + "]}"
}

// stored returns a message that came today, as Thunderbird writes it whether it is read or not.
// All are of one size.
func stored(n int) string {
	return boxed("X-Mozilla-Status: 0001", receivedToday, fmt.Sprintf("Message-ID: <%d@example.org>", n))
}

var receivedToday = received(0)

// nth returns the cell that points to a message in an mbox of stored ones, counting from 1.
func nth(n int) string { return "(storeToken=" + strconv.Itoa((n-1)*len(stored(0))) + ")" }

func warnedOf(warnings *[]string) corpus.Options {
	return corpus.Options{Labelled: true, Warned: func(w string) { *warnings = append(*warnings, w) }}
}

func TestThunderbirdsIndexSaysWhatAnIMAPMboxHolds(t *testing.T) {
	tree{
		imapHost + "INBOX":     stored(1) + stored(2) + stored(3),
		imapHost + "INBOX.msf": msf(imapFolder, nth(2)+isRead, nth(3)+isUnread),
		imapHost + "Junk":      stored(4), imapHost + "Junk.msf": msf(imapFolder),
	}.enter(t)
	var warnings []string
	expect(t, warnedOf(&warnings), "P", "ham "+imapHost+"INBOX:2",
		"- "+imapHost+"INBOX: 1 deleted", "- "+imapHost+"INBOX: 1 unread and under a week old", "- "+imapHost+"Junk: 1 deleted")
	expect(t, warnedOf(&warnings), "spam="+imapHost+"Junk", "- P/ImapMail/host: 1 deleted")
	if warnings != nil {
		t.Errorf("got the warnings %q", warnings)
	}
	expect(t, classifying(), imapHost+"INBOX", imapHost+"INBOX:2", imapHost+"INBOX:3", "- "+imapHost+"INBOX: 1 deleted")
	expect(t, learning(), "spam="+imapHost+"INBOX:1", "spam "+imapHost+"INBOX:1")
}

// A move leaves a second file behind, which stays when the message moves on.
func TestThunderbirdsIndexSaysWhatAnIMAPMaildirHolds(t *testing.T) {
	tree{
		imapHost + "INBOX/cur/a.eml": stored(1), imapHost + "INBOX.msf": msf(imapFolder, "(storeToken=a.eml)"+isRead),
		imapHost + "Junk/cur/b.eml": stored(1), imapHost + "Junk.msf": msf(imapFolder),
	}.enter(t)
	expect(t, learning(), "P", "ham "+imapHost+"INBOX/cur/a.eml", "- "+imapHost+"Junk: 1 deleted")
}

func TestThunderbirdsIndexIsIgnoredIfItDoesNotFit(t *testing.T) {
	tree{
		imapHost + "INBOX": stored(1) + stored(2), imapHost + "INBOX.msf": msf(imapFolder, nth(1)+isRead, "(storeToken=7)"+isRead),
		imapHost + "Junk": "",
	}.enter(t)
	var warnings []string
	expect(t, warnedOf(&warnings), "P", "- "+imapHost+"INBOX: 2 unread and under a week old")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "Compact Folders") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestThunderbirdsIndexSaysWhatAFolderIsFor(t *testing.T) {
	holding := func(folder string) string { return msf(folder, nth(1)+isRead) }
	tree{
		imapHost + "Rubbish": stored(1), imapHost + "Rubbish.msf": holding("(flags=40002004)"),
		imapHost + "Rubbish.sbd/Old": stored(2), imapHost + "Rubbish.sbd/Old.msf": holding(imapFolder),
		imapHost + "0b099c48": stored(3), imapHost + "0b099c48.msf": holding("(onlineName=Post/&BCEEPwQwBDw-)"),
		imapHost + "Gone/cur/a.eml": stored(4), imapHost + "Gone.msf": msf("(flags=2104)", "(storeToken=a.eml)"+isRead),
	}.enter(t)
	expect(t, learning(), "P", "spam "+imapHost+"0b099c48", "spam "+imapHost+"Rubbish", "spam "+imapHost+"Rubbish.sbd/Old",
		"- "+imapHost+"Gone: 1 trash")
}

func TestMailThatThunderbirdHasNotDownloadedIsCounted(t *testing.T) {
	const onServer = "(flags=1)"
	tree{
		imapHost + "INBOX": stored(1), imapHost + "INBOX.msf": msf(imapFolder, nth(1)+isRead),
		imapHost + "Junk.msf": msf(imapFolder, onServer, onServer), imapHost + "Trash.msf": msf(imapFolder, onServer),
	}.enter(t)
	var warnings []string
	expect(t, warnedOf(&warnings), "P", "ham "+imapHost+"INBOX",
		"- "+imapHost+"Junk: 2 not downloaded; select the folder for offline use in its Properties, download it, and close Thunderbird")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "not downloaded all of a junk folder") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestJunkMarkThatDisagreesWithItsFolderHoldsAMessageBack(t *testing.T) {
	tree{
		"T/Inbox": stored(1) + stored(2) + stored(3), "T/Inbox.msf": msf(localFolder, nth(1)+markedJunk, nth(2)+filteredAsJunk, nth(3)+markedNotJunk),
		"T/Junk": stored(4) + stored(5), "T/Junk.msf": msf(localFolder, nth(1)+markedNotJunk, nth(2)+"(junkscore=0)(junkscoreorigin=plugin)"),
	}.enter(t)
	expect(t, learning(), "T", "ham T/Inbox:3", "spam T/Junk:2",
		"- T/Inbox: 2 Thunderbird has it marked as junk; move it to the junk folder, or mark it as not junk",
		"- T/Junk: 1 you marked it as not junk in Thunderbird; move it out of the junk folder, or mark it as junk")
}

func TestMovesAndMarksInThunderbirdNeedNoCompacting(t *testing.T) {
	tree{imapHost + "INBOX": stored(1) + stored(2) + stored(3), imapHost + "Junk": stored(3) + stored(1)}.enter(t)
	night := func(inbox, junk string, want ...classifier.Memory) {
		t.Helper()
		must(t, os.WriteFile(imapHost+"INBOX.msf", []byte(inbox), 0o600))
		must(t, os.WriteFile(imapHost+"Junk.msf", []byte(junk), 0o600))
		testkit.Must(corpus.Train("model", corpus.Source{Path: "P"}))
		file := testkit.Must(models.Open("model"))
		defer func() { must(t, file.Close()) }()
		for i, memory := range want {
			got := testkit.Must(file.Explain(classifier.Document{Data: []byte(stored(i + 1))})).Learned
			if got.Label != memory.Label || got.Corrected != memory.Corrected {
				t.Errorf("of message %d the model has %+v, want %+v", i+1, got, memory)
			}
		}
	}
	night(msf(imapFolder, nth(1)+isRead, nth(2)+isRead), msf(imapFolder, nth(1)+isUnread+filteredAsJunk),
		classifier.Memory{Label: ham}, classifier.Memory{Label: ham}, classifier.Memory{Label: spam})

	// The first is junked, the second is only marked, and the third is rescued with its mark.
	night(msf(imapFolder, nth(2)+isRead+markedJunk, nth(3)+isUnread+filteredAsJunk), msf(imapFolder, nth(2)+isRead),
		classifier.Memory{Label: spam, Corrected: true}, classifier.Memory{}, classifier.Memory{Label: ham, Corrected: true})
}
