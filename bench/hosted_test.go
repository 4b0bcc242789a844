package main

import (
	goimap "github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/corpus/imap"
	"github.com/chaff/chaff/corpus/imap/imaptest"
)

// A hosted is a mailbox on an IMAP server.
type hosted struct {
	imaptest.User
	account *imap.Account
	uids    map[*letter]goimap.UID
}

func newHosted(s *imaptest.Server) *hosted {
	h := &hosted{User: s.NewUser(junk), uids: map[*letter]goimap.UID{}}
	h.account = must(imap.Parse(h.URL(s.Port)))
	h.account.Password = func() (string, error) { return imaptest.Password, nil }
	return h
}

func (h *hosted) source() corpus.Source { return h.account.Source() }

func (h *hosted) put(l *letter, folder string, read bool) {
	switch uid, delivered := h.uids[l]; {
	case !delivered:
		var flags []goimap.Flag
		if read {
			flags = append(flags, goimap.FlagSeen)
		}
		h.uids[l] = h.Deliver(folder, l.data, l.arrived, flags...)
		l.read = read
	case folder == nowhere:
		h.Remove(l.folder, uid)
	case folder != l.folder:
		h.uids[l] = h.Drag(l.folder, uid, folder)
	}
	if read && !l.read && folder != nowhere {
		h.Flag(folder, h.uids[l], goimap.FlagSeen)
	}
	l.folder, l.read = folder, read
}
