package corpus

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// This file knows the stores of Dovecot's that cannot be read as they lie.

// plainBackup copies mail, and undoes Dovecot's compression and encryption. It
// would otherwise only link to a Maildir's files.
const plainBackup = "doveadm -o plugin/zlib_save= -o plugin/mail_crypt_save_version=0 -o maildir_copy_with_hardlinks=no backup -u USER maildir:~/plain"

const (
	sealedAdvice = "which chaff does not read; give it a plain copy, made with: " + plainBackup

	// A dbox's flags, and in mdbox even its folders, are only in Dovecot's index.
	// LAYOUT=fs gives the copy the same separator of folder names.
	dboxAdvice = "Dovecot's dbox store (sdbox or mdbox), " + sealedAdvice + ":LAYOUT=fs"
	dboxMagic  = "2 M1e C"
	dboxMails  = "dbox-Mails"
)

// isDbox reports whether the folder is an sdbox or mdbox store, or a part of one.
func (l listing) isDbox() bool {
	holdsMails := func(e entry) bool { return e.kind.IsDir() && isFolder(filepath.Join(l.path, e.name, dboxMails)) }
	switch name := filepath.Base(l.path); {
	case l.isMaildir():
		return false
	case name == dboxMails, l.has("dovecot.map.index", "dovecot.map.index.log"):
		return true
	case name == "mailboxes" && slices.ContainsFunc(l.entries, holdsMails):
		return true
	}
	return l.hasFolder(dboxMails) && l.peek(entry{name: dboxMails}).isDbox() ||
		l.hasFolder("mailboxes") && l.peek(entry{name: "mailboxes"}).isDbox()
}

// sealOf says what makes a file unreadable that may hold a message, or returns "".
func sealOf(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return "compressed with zstd"
	case bytes.HasPrefix(head, []byte("\xfd7zXZ")):
		return "compressed with xz"
	case bytes.HasPrefix(head, []byte("CRYPTED\x03\x07")):
		return "encrypted by Dovecot"
	}
	return ""
}

// wasRewritten reports whether a Maildir's file has another size than the
// message had that was delivered to it, which its name gives after ",S=". A
// sender can choose a message's first bytes, but cannot bring that about.
func wasRewritten(path string) bool {
	_, rest, _ := strings.Cut(filepath.Base(path), ",S=")
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	delivered, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() != delivered
}
