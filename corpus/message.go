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
	"github.com/chaff/chaff/internal/mail"
)

// newDocument makes a Document of a message, as yet without a label.
func newDocument(m mbox.Message, source string, sc scope) Document {
	d := Document{Source: source, Place: sc.place, Ordered: sc.ordered, spool: m.Spool}
	d.Data = m.Data
	if m.Spool != nil {
		d.Data, d.Large = m.Spool.Content()
	}
	return d
}

// deliver yields d, unless the rules leave it out.
func (r *reader) deliver(d Document, sc scope, state account.State, arrived func() time.Time) error {
	var ok bool
	if d.Label, ok = r.admit(sc, state, arrived); !ok {
		return d.Close()
	}
	r.emit(d)
	return nil
}

// message reads a file that is one message, whatever it holds.
func (r *reader) message(in *chunk.Reader, path string, sc scope, state account.State) error {
	in, err := r.decode(in)
	if err != nil {
		return err
	}
	if formatOf(path) == appleFormat {
		return r.appleMessage(in, path, sc)
	}
	return r.whole(in, path, sc, state)
}

// whole reads the rest of in as one document.
func (r *reader) whole(in *chunk.Reader, path string, sc scope, state account.State) error {
	if r.bare(sc) {
		return errUnlabelled
	}
	m, err := mbox.Whole(in)
	if err != nil {
		return err
	}
	return r.deliver(newDocument(m, path, sc), sc, state, func() time.Time { return modified(path) })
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

// appleMessage reads an .emlx file: a line with the message's size, the
// message, and a property list.
func (r *reader) appleMessage(in *chunk.Reader, path string, sc scope) error {
	if r.bare(sc) {
		return errUnlabelled
	}
	size, err := strconv.ParseInt(string(bytes.TrimSpace(in.Take(len(in.PeekLine(0, 32))))), 10, 64)
	if err != nil || size < 0 {
		return errors.New("does not begin with a byte count, as an .emlx file does; rename it to .eml if it is a plain message")
	}
	body := &io.LimitedReader{R: in, N: size}
	m, err := mbox.Whole(chunk.NewReader(body, size))
	if err != nil {
		return err
	}
	d := newDocument(m, path, sc)
	if body.N > 0 {
		return errors.Join(errors.New("is shorter than its byte count; have Mail rebuild the mailbox"), d.Close())
	}
	state := account.AppleState(in.Peek(headSize))
	state.Deleted = state.Deleted && (r.opts.Labelled || !sc.named)
	return r.deliver(d, sc, state, d.Date)
}

// mbox reads a mailbox file, or one message that starts with a "From " line.
func (r *reader) mbox(in *chunk.Reader, path string, sc scope) error {
	var (
		box     = mbox.NewReader(in)
		decoder mail.Decoder
		takeout bool
	)
	for n := 1; box.More() && !r.stopped; n++ {
		m, err := box.Next()
		if err != nil {
			return err
		}
		lone := n == 1 && !box.More()
		if n == 1 {
			takeout = account.IsTakeout(&box.Header)
			sc = r.mboxScope(path, sc, lone, takeout)
		}
		source, here := path, sc
		if !lone {
			source = path + ":" + strconv.Itoa(n)
		}
		var state account.State
		switch {
		case lone && (!r.opts.Labelled || path == stdinPath && !sc.account):
			// This may be a message on its way in, whose sender wrote every field.
		case r.only != "" && !sc.account:
			// A message that was picked out is wanted, however it is marked.
		case n == 1 && account.IsFolderData(&box.Header):
			if err := newDocument(m, source, sc).Close(); err != nil {
				return err
			}
			continue
		case takeout:
			var label string
			if state, label = account.TakeoutState(&box.Header, &decoder); label != "" {
				here.place += " (" + label + ")"
			}
		default:
			state = account.MboxState(&box.Header)
		}
		d := newDocument(m, source, here)
		if r.bare(sc) {
			return errors.Join(errUnlabelled, d.Close())
		}
		if err := r.deliver(d, here, state, d.Date); err != nil {
			return err
		}
	}
	return in.Err()
}

// mboxScope returns the scope of the messages in an mbox that lies in sc.
func (r *reader) mboxScope(path string, sc scope, lone, takeout bool) scope {
	if takeout && r.bare(sc) {
		sc.account, r.guessed = true, true
	}
	if lone && !sc.store && formatOf(path) != mboxFormat {
		return sc // a file of one message is no folder
	}
	if sc.place = path; !sc.named {
		sc.role = sc.role.Child(account.FolderRole(filepath.Base(path)))
	}
	return sc
}
