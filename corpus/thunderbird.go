package corpus

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/msf"
	"github.com/chaff/chaff/internal/mail"
)

// In a local folder, Thunderbird keeps a message's flags in its header, even in a maildir.
// In an IMAP folder those never change, and a message that has gone stays in the store,
// so only the folder's index tells. In either, only the index has junk marks.

const (
	indexSuffix = ".msf"

	unindexedWarning = "an IMAP folder has no index (.msf) that fits it, so its moved and deleted mail cannot be told from the rest; " +
		"in Thunderbird, open each folder and choose File > Compact Folders before training"

	// A running Thunderbird may have downloaded mail, and not yet have saved the index.
	absentAdvice      = "select the folder for offline use in its Properties, download it, and close Thunderbird"
	absentReason      = "not downloaded; " + absentAdvice
	absentJunkWarning = "Thunderbird has not downloaded all of a junk folder, so that spam is not learned; " + absentAdvice
)

// hasThunderbirdIndex reports whether that lies beside an mbox or a maildir.
func hasThunderbirdIndex(path string) bool {
	info, err := os.Stat(path + indexSuffix)
	return err == nil && info.Mode().IsRegular()
}

// thunderbirdIndex returns the index of a mailbox, or nil if it has none that can be read.
func (r *recogniser) thunderbirdIndex(path string) *msf.Index {
	index, known := r.indexes[path]
	if known || !hasThunderbirdIndex(path) {
		return index
	}
	if file, err := os.ReadFile(path + indexSuffix); err == nil {
		index, _ = msf.Parse(file) // the mail can be read without it, and inThunderbird warns of that
	}
	if r.indexes == nil {
		r.indexes = map[string]*msf.Index{}
	}
	r.indexes[path] = index
	return index
}

// mailboxRole returns the role of a mailbox, or of a folder of them, by its name.
// Thunderbird puts a hash in a name that is long or has signs such as "?", but its index
// has the true one, and knows the special folders whatever they are called.
func (r *recogniser) mailboxRole(path string) account.Role {
	role := account.FolderRole(filepath.Base(path))
	index := r.thunderbirdIndex(strings.TrimSuffix(path, ".sbd"))
	if index == nil {
		return role
	}
	for _, told := range [...]account.Role{account.FolderRole(filepath.Base(index.Name)), index.Use} {
		if told != account.Ordinary && (role == account.Ordinary || role == account.Suspect) {
			role = told
		}
	}
	return role
}

// A thunderbirdFolder is what is known of a mailbox besides its content. It is zero for
// one that is not Thunderbird's.
type thunderbirdFolder struct {
	index    *msf.Index // nil if none fits the mailbox
	imapCopy bool
}

// inThunderbird describes the mbox or maildir at path.
func (r *recogniser) inThunderbird(path string) thunderbirdFolder {
	index := r.thunderbirdIndex(path)
	inImapMail := strings.Contains(filepath.ToSlash(realPath(path)), "/ImapMail/")
	f := thunderbirdFolder{imapCopy: inImapMail || index != nil && index.OnServer}
	switch {
	case index != nil && (isFolder(path) || fitsMbox(index, path)):
		f.index = index
	case f.imapCopy && r.opts.Labelled && r.only == "":
		r.warnOnce(unindexedWarning)
	}
	return f
}

// fitsMbox reports whether a message begins at each offset in an index. That is not so
// if the file has been changed by another program, or is being compacted.
func fitsMbox(index *msf.Index, path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // nothing was written
	const separator = "From "
	start := make([]byte, len(separator))
	for place := range index.Messages {
		offset, err := strconv.ParseInt(place, 10, 64)
		if err == nil {
			_, err = f.ReadAt(start, offset)
		}
		if err != nil || string(start) != separator {
			return false
		}
	}
	return true
}

// state returns that of the message with this header, at a place as msf.Index has it.
// Mail that may be unread counts as unread.
func (f thunderbirdFolder) state(h *mail.Header, place string) account.State {
	s := account.MboxState(h)
	if f.index == nil {
		s.Unread = s.Unread || f.imapCopy
		return s
	}
	indexed, listed := f.index.Messages[place]
	if f.imapCopy {
		indexed.Deleted = indexed.Deleted || !listed
		return indexed
	}
	s.Marked = indexed.Marked
	return s
}

// thunderbirdMessage offers a file of Thunderbird's maildir. Its age is taken
// from its header, since the file's is that of the download.
func (r *recogniser) thunderbirdMessage(path string, at location, in thunderbirdFolder) error {
	it := r.unopened(path, at, account.State{})
	d, err := it.open()
	if err != nil {
		return err
	}
	return r.take(item{Document: d, folder: at.Folder, state: in.state(d.header(), filepath.Base(path))})
}

// countAbsent reports the mail that is only on the server, if it would have been learned.
// The mailbox at path need not exist.
func (r *recogniser) countAbsent(path string, at location) {
	index := r.thunderbirdIndex(path)
	if index == nil || index.Absent == 0 {
		return
	}
	at.Role = at.Role.Child(r.mailboxRole(path))
	if at.Role >= account.Trash {
		return
	}
	r.enter(at.Folder)
	if at.Role == account.Junk {
		r.warnOnce(absentJunkWarning)
	}
	for range index.Absent {
		r.skip(path, absentReason)
	}
}
