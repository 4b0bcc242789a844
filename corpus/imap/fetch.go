package imap

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/chaff/chaff/corpus"
)

// fetchSize is how many messages one command asks for. However they are numbered, it
// stays within the 8,192 bytes that RFC 7162 asks of a client.
const fetchSize = 500

type fetchFunc = func(m corpus.Stored, arrived time.Time, content io.Reader, size int64) error

// Fetch reads some messages of one folder, for corpus.Server. It passes over any that the
// server will not send, so that one damaged message cannot stop an account's training.
func (a *Account) Fetch(messages []corpus.Stored, use fetchFunc) error {
	for some := range slices.Chunk(messages, fetchSize) {
		left := map[goimap.UID]corpus.Stored{}
		for _, m := range some {
			if !a.unsendable[keyOf(m)] {
				left[goimap.UID(m.UID)] = m
			}
		}
		if len(left) == 0 {
			continue
		}
		failed, err := a.tryFetch(left, use)
		// One damaged message fails the whole command, so each that is left is asked for alone.
		for _, m := range some {
			if _, missing := left[goimap.UID(m.UID)]; failed && missing && err == nil {
				a.unsendable[keyOf(m)], err = a.tryFetch(map[goimap.UID]corpus.Stored{goimap.UID(m.UID): m}, use)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keyOf returns a message without its flags.
func keyOf(m corpus.Stored) corpus.Stored {
	return corpus.Stored{Folder: m.Folder, Validity: m.Validity, UID: m.UID}
}

// tryFetch reports whether a server that otherwise answers has failed to send some
// messages. It may refuse, or as Dovecot does hang up.
func (a *Account) tryFetch(left map[goimap.UID]corpus.Stored, use fetchFunc) (failed bool, err error) {
	err = a.ask(func() error { return a.fetch(left, use) })
	if refusalIn(err) == nil && !errors.Is(err, errLost) {
		return false, err
	}
	err = a.ask(func() error { return a.commandError(a.client.Noop().Wait()) })
	return err == nil, err
}

// fetch takes each message out of left once it has been used.
func (a *Account) fetch(left map[goimap.UID]corpus.Stored, use fetchFunc) error {
	var set goimap.UIDSet
	for uid, m := range left {
		if err := a.reopen(m, false); err != nil {
			return err
		}
		set.AddNum(uid)
	}
	if len(set) == 0 {
		return nil
	}
	command := a.client.Fetch(set, &goimap.FetchOptions{InternalDate: true, BodySection: []*goimap.FetchItemBodySection{{Peek: true}}})
	for message := command.Next(); message != nil; message = command.Next() {
		var uid goimap.UID
		var arrived time.Time // which a server may give too late, after the content
		for item := message.Next(); item != nil; item = message.Next() {
			switch item := item.(type) {
			case imapclient.FetchItemDataUID:
				uid = item.UID
			case imapclient.FetchItemDataInternalDate:
				arrived = item.Time
			case imapclient.FetchItemDataBodySection:
				m, wanted := left[uid]
				if !wanted || item.Literal == nil {
					continue
				}
				content := &wholeReader{Reader: item.Literal, left: item.Literal.Size()}
				if err := use(m, arrived, content, content.left); err != nil {
					a.hangUp()
					_ = command.Close() // which lets the connection's reader end
					return cmp.Or(a.commandError(content.err), err)
				}
				delete(left, uid)
			}
		}
	}
	return a.commandError(command.Close())
}

// A wholeReader fails where a message ends before its size, as it does when the
// connection is cut.
type wholeReader struct {
	io.Reader
	left int64
	err  error
}

func (r *wholeReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.left -= int64(n)
	if errors.Is(err, io.EOF) && r.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
