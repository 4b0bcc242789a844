package corpus

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
	"github.com/chaff/chaff/corpus/internal/rows"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/tokenize"
)

// newDocument makes a Document of a message, as yet without a label.
func newDocument(m mbox.Message, source string, at location) Document {
	d := Document{Source: source, Place: at.place, Ordered: at.ordered, spool: m.Spool}
	d.Data = m.Data
	if m.Spool != nil {
		d.Data, d.Large = m.Spool.Content()
	}
	return d
}

// message reads a file that is one message, whatever it holds.
func (r *recogniser) message(in *chunk.Reader, path string, at location, state account.State) error {
	return r.whole(r.decode(in, path), path, at, state)
}

// unopened returns a file that is one message as an item, which is opened only
// if its folder and state do not rule it out.
func (r *recogniser) unopened(path string, at location, state account.State) item {
	it := item{Document: Document{Source: path, Place: at.place}, folder: at.Folder, state: state}
	it.arrived = func() time.Time { return modified(path) }
	it.open = func() (d Document, err error) {
		err = withFile(path, func(in *chunk.Reader) (err error) {
			d, err = r.readVetted(r.decode(in, path), path, at)
			return err
		})
		return d, err
	}
	return it
}

// whole reads the rest of in as one document.
func (r *recogniser) whole(in *chunk.Reader, path string, at location, state account.State) error {
	if r.needsOwnLabels(at) {
		return errUnlabelled
	}
	d, err := r.readVetted(in, path, at)
	if err != nil {
		return r.leaveOut(err, path, at)
	}
	d.Named = at.named
	it := item{Document: d, folder: at.Folder, state: state, arrived: func() time.Time { return modified(path) }}
	if formatOf(path) == appleFormat {
		it.state, it.arrived = account.AppleState(in.Peek(headSize)), nil
		it.state.Deleted = it.state.Deleted && (r.opts.Labelled || !at.named)
	}
	if r.alone && at.named && r.opts.Warned != nil && r.opts.Kind != tokenize.Mail && !mail.BeginsWithHeader(d.Data) && rows.HasHeader(d.Data) {
		r.opts.Warned("this looks like a table, but is read as one document: to read its rows, give a path that ends in .csv, or add Options.TextColumns")
	}
	return r.offer(it)
}

// readWhole reads a file's one document. An .emlx file has a line with the
// message's size, the message, and a property list, which stays in in.
func readWhole(in *chunk.Reader, path string, at location) (Document, error) {
	if formatOf(path) != appleFormat {
		m, err := mbox.Whole(in)
		return newDocument(m, path, at), err
	}
	const maxSizeLine = 32
	size, err := strconv.ParseInt(string(bytes.TrimSpace(in.Take(len(in.PeekLine(0, maxSizeLine))))), 10, 64)
	if err != nil || size < 0 {
		return Document{}, errors.New("does not begin with a byte count, as an .emlx file does; rename it to .eml if it is a plain message")
	}
	body := &io.LimitedReader{R: in, N: size}
	m, err := mbox.Whole(chunk.NewReader(body, size))
	d := newDocument(m, path, at)
	if err == nil && body.N > 0 {
		err = errors.Join(errors.New("is shorter than its byte count; have Mail rebuild the mailbox"), d.Close())
	}
	return d, err
}

// modified returns when a file was written, which IMAP servers take for the
// time that its message arrived. It is zero if the file has gone.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// mbox reads a mailbox file, or one message that starts with a "From " line.
func (r *recogniser) mbox(in *chunk.Reader, path string, at location) error {
	var (
		box     = mbox.NewReader(in)
		decoder mail.Decoder
		takeout bool
		client  thunderbirdFolder
	)
	for n := 1; box.More(); n++ {
		offset := box.Offset()
		m, err := box.Next()
		if err != nil {
			return err
		}
		lone := n == 1 && !box.More()
		if n == 1 {
			takeout = account.IsTakeout(&box.Header)
			at = r.mboxLocation(path, at, lone, takeout)
			if !lone || at.inStore || at.named && hasThunderbirdIndex(path) {
				client = r.inThunderbird(path)
			}
		}
		it := item{Document: newDocument(m, path, at), folder: at.Folder}
		it.Named = lone && at.named && !at.InAccount && !isMailboxPath(path)
		if !lone || r.only != "" {
			it.Source += ":" + strconv.Itoa(n)
		}
		switch {
		case lone && (!r.opts.Labelled || path == stdinPath && !at.InAccount):
			// This may be a message on its way in, whose sender wrote every field.
		case path == stdinPath && r.opts.Framing == Marked && !at.InAccount:
			it.Named = true // and wanted, whatever its fields say
		case r.only != "" && !at.InAccount:
			// A message that was picked out is wanted, however it is marked.
		case n == 1 && account.IsFolderData(&box.Header):
			if err := it.Close(); err != nil {
				return err
			}
			continue
		case takeout:
			var label string
			it.state, label = account.TakeoutState(&box.Header, &decoder)
			if it.state.Role == account.Suspect && at.named && !at.InAccount {
				it.state.Role = account.Ordinary // a label has no path by which to name it
			}
			if label != "" {
				it.Place += " (" + label + ")"
			}
		default:
			it.state = client.state(&box.Header, strconv.FormatInt(offset, 10))
		}
		if r.needsOwnLabels(at) {
			return errors.Join(errUnlabelled, it.Close())
		}
		if lone && path == stdinPath {
			if err := r.vetPiped(it.Document); err != nil {
				return errors.Join(err, it.Close())
			}
		}
		if err := r.offer(it); err != nil {
			return err
		}
	}
	return in.Err()
}

// isMailboxPath reports whether a file is a mailbox even when it holds one
// message: by its name, by a mail program's index, or as a user's spool.
func isMailboxPath(path string) bool {
	role := account.FolderRole(filepath.Base(path))
	dir := filepath.ToSlash(filepath.Dir(path))
	return formatOf(path) == mboxFormat || filepath.Base(path) == "mbox" || role == account.Inbox || role >= account.Junk ||
		hasThunderbirdIndex(path) || dir == "/var/mail" || dir == "/var/spool/mail"
}

// mboxLocation returns the location of the messages in an mbox.
func (r *recogniser) mboxLocation(path string, at location, lone, takeout bool) location {
	if takeout && r.needsOwnLabels(at) {
		at.InAccount = true
		r.enter(at.Folder)
	}
	if lone && !at.inStore && formatOf(path) != mboxFormat {
		return at // a file of one message is no folder
	}
	at.place = path
	// Gmail calls its export "All mail Including Spam and Trash".
	if role := r.mailboxRole(path); !at.named && (!takeout || role != account.Suspect) {
		at.Role = at.Role.Child(role)
	}
	return at
}
