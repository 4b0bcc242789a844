package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/tokenize"
)

const (
	database = "\x00\x06\x15\x61\x00\x00\nSubject: cached\n"
	pathList = "Maildir/cur/1:2,S\nMaildir/cur/2:2,S\n"
	zstd     = "\x28\xb5\x2f\xfd and so on"
	crypted  = "CRYPTED\x03\x07\x02 and so on"
)

// oddMessages are what mail programs do deliver.
var oddMessages = []string{
	"Subject: alone", "Betreff: unusual\n\ntext\n", "\n" + mail, "\ufeff" + mail, "no field\n" + mail, "Gr\xfc\xdfe: 1\n" + mail,
	separator + "\ntext\n", ">From ann\n" + mail, "Subject : old\n", "Received:by a\x00b\n", strings.Repeat("Pad.1: x\n", 2000) + mail,
}

func TestStrayFilesInAnAccountAreLeftOut(t *testing.T) {
	tree{
		"M/cur/1:2,S": mail, "M/cur/2:2,S": database, "M/cur/3:2,S": pathList, "M/cur/4:2,S": "", "M/new/": "", "M/.Junk/new/": "",
		"M/.Junk/cur/5:2,": "\x1f\x8b" + mail, "M/.Junk/cur/6:2,": "BZh91AY&SY" + mail, "M/.Junk/cur/7:2,": mail,
	}.enter(t)
	expect(t, learning(), "M", "ham M/cur/1:2,S", "spam M/.Junk/cur/7:2,", "- M: 3 not mail", "- M/.Junk: 2 compressed, and damaged")
	expect(t, learning(), "ham=M/cur/2:2,S spam=M/.Junk/cur/5:2,", "- M/cur: 1 not mail", "- M/.Junk/cur: 1 compressed, and damaged")
}

func TestBinaryFileInAFolderIsNotLearnedAsMail(t *testing.T) {
	tree{"D/a": mail, "D/b": database, "D/c": "a note"}.enter(t)
	expect(t, corpus.Options{Labelled: true, Kind: tokenize.Mail}, "spam=D", "spam D/a", "spam D/c", "- D: 1 not text")
}

func TestOddMessagesInAMaildirAreLearned(t *testing.T) {
	for _, message := range oddMessages {
		tree{"M/cur/1:2,S": message}.enter(t)
		expect(t, learning(), "spam=M", "spam M/cur/1:2,S")
	}
}

func TestPipedMessageThatOnlyLooksCompressedIsClassified(t *testing.T) {
	for _, start := range []string{"\x1f\x8b", "BZh91AY&SY", "\x04\x22\x4d\x18", zstd, crypted} {
		expectData(t, piped(classifying(), start+mail), "-", start+mail)
	}
}

func TestMaildirThatDovecotSealedIsRefusedOnce(t *testing.T) {
	for content, cause := range map[string]string{zstd: "compressed with zstd", crypted: "encrypted by Dovecot"} {
		tree{"M/cur/1,S=900,W=920:2,S": content, "M/.Junk/cur/2,S=800:2,": content}.enter(t)
		want := "! M: holds mail that is " + cause + ", which chaff does not read; give it a plain copy, made with: doveadm"
		expect(t, learning(), "M", want)
		expect(t, classifying(), "M", want)
	}
}

func TestSenderCannotHaveAMaildirRefused(t *testing.T) {
	tree{"M/cur/1:2,S": mail, fmt.Sprintf("M/.Junk/cur/2,S=%d:2,", len(zstd)): zstd, "M/.Junk/cur/3:2,": zstd}.enter(t)
	var warnings []string
	opts := corpus.Options{Labelled: true, Warned: func(w string) { warnings = append(warnings, w) }}
	expect(t, opts, "M", "ham M/cur/1:2,S", "- M/.Junk: 2 compressed with zstd")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "doveadm") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestDboxIsRefusedWhereverItIsEntered(t *testing.T) {
	const file = "2 M1e C6b394ce0\n\x01\x02N"
	tree{
		"s/mailboxes/INBOX/dbox-Mails/u.1": file, "home/m/mailboxes/INBOX/dbox-Mails/": "",
		"home/m/storage/m.1": file, "home/m/storage/dovecot.map.index.log": "x", "topics/mailboxes/a": mail,
	}.enter(t)
	for _, arg := range strings.Fields("s s/mailboxes s/mailboxes/INBOX s/mailboxes/INBOX/dbox-Mails s/mailboxes/INBOX/dbox-Mails/u.1 home home/m home/m/storage") {
		expect(t, learning(), arg, "! Dovecot's dbox store")
		expect(t, learning(), "ham="+arg, "! doveadm")
	}
	expect(t, learning(), "topics", "mailboxes topics/mailboxes/a")
}
