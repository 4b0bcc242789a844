package corpus

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/internal/mail"
)

// Thunderbird keeps a message's flags in its header, even in a maildir. For an
// IMAP folder it keeps them only in its index, and the header's never change.

const uncompactedWarning = "Thunderbird keeps moved and deleted mail in an IMAP folder's file, unmarked; choose File > Compact Folders before training"

// hasThunderbirdIndex reports whether that lies beside an mbox or a maildir.
func hasThunderbirdIndex(path string) bool {
	_, err := os.Stat(path + ".msf")
	return err == nil
}

// inImapMail reports whether a mailbox is Thunderbird's copy of an IMAP folder.
func inImapMail(real string) bool { return strings.Contains(filepath.ToSlash(real), "/ImapMail/") }

// headerState returns the state that a store wrote into a header. Mail that may
// be unread counts as unread.
func (at location) headerState(h *mail.Header) account.State {
	s := account.MboxState(h)
	s.Unread = s.Unread || at.imapCopy
	return s
}

// thunderbirdMessage offers a file of Thunderbird's maildir. Its age is taken
// from its header, since the file's is that of the download.
func (r *recogniser) thunderbirdMessage(path string, at location) error {
	it := r.unopened(path, at, account.State{})
	d, err := it.open()
	if err != nil {
		return err
	}
	return r.take(item{Document: d, folder: at.Folder, state: at.headerState(d.header())})
}
