package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
)

// A Server keeps a mail account elsewhere. Package corpus/imap has one. Nothing
// that is asked of it here changes the account.
type Server interface {
	Folders() ([]Folder, error)

	// List returns a folder's messages. It may leave out those that arrived before
	// since. Its error wraps ErrUnopened if the server refuses.
	List(folder string, since time.Time) (Listing, error)

	// Fetch calls use with each of the messages that is still there, when it
	// arrived if that is known, and its content. It may call again for one whose content failed.
	Fetch(messages []Stored, use func(m Stored, arrived time.Time, content io.Reader, size int64) error) error
}

// A Folder is a folder of a Server.
type Folder struct {
	Name string   // by which the server knows it
	Path []string // its name and those of its parents, the outermost first

	// Use is what the server says that it is for, as the usual English name: Inbox,
	// Junk, Trash, Drafts or Sent. It is All for one that also has other folders' mail.
	Use string
}

// The uses of a Folder that decide more than its role.
const UseInbox, UseJunk, UseAll = "Inbox", "Junk", "All"

// ErrUnopened is wrapped by the error for a folder that a Server will not open.
var ErrUnopened = errors.New("the server would not open the folder")

// A Listing is the messages of a Folder.
type Listing struct {
	Messages       []Stored
	Validity, Next uint32 // Next is the UID that the next one will have, or 0
}

// A Stored is a message on a Server.
type Stored struct {
	Folder                 string
	Validity, UID          uint32 // together they never name another message there
	Unread, Deleted, Draft bool
}

// roleOf returns the role of a folder, which those around it may pass on.
func roleOf(f Folder, all []Folder) (role account.Role) {
	for depth, name := range f.Path {
		own := account.NameRole(name)
		for _, parent := range all {
			if parent.Use != "" && slices.Equal(parent.Path, f.Path[:depth+1]) {
				role, own = account.Ordinary, account.NameRole(parent.Use)
			}
		}
		role = role.Child(own)
	}
	return role
}

// Reasons for leaving out a Server's mail that its user may want to mend.
const (
	SuspectReason = account.SuspectOnServer
	UnsentReason  = "the server did not send it, since it is damaged or has just gone"
)

// ErrNoJunkFolder is the error for learning from a Server that has none.
var ErrNoJunkFolder = errors.New("no junk folder was found; create one named Junk and move some spam there, or name yours with Account.Junk")

func isVague(f Folder) bool { return f.Use == "" && account.IsVague(f.Path[len(f.Path)-1]) }

// JunkFolder returns the name of the folder to which spam belongs: the first that the
// server calls so, or else the first of the outermost with a name for junk that has no
// other meaning, or with any. It is "" if there is none.
func JunkFolder(all []Folder) (name string) {
	best := math.MaxInt
	for _, f := range all {
		rank := len(f.Path)
		switch {
		case f.Use == UseJunk:
			return f.Name
		case isVague(f):
			rank = math.MaxInt - 1
		}
		if rank < best && roleOf(f, all) == account.Junk {
			name, best = f.Name, rank
		}
	}
	return name
}

// A remote is the source for a Server.
type remote struct {
	Source
	opts *Options
	to   sink
	junk string // the folder
}

func (r *remote) scan(to sink) {
	r.to = to
	to.fail(r.Path, r.folders())
}

func (r *remote) folders() error {
	folders, err := r.Server.Folders()
	r.junk = JunkFolder(folders)
	switch {
	case err != nil:
		return err
	case r.Label != "":
		return errors.New("is an account, whose folders give the labels; give it with none")
	case r.opts.Labelled && r.junk == "":
		return ErrNoJunkFolder
	}
	// What is in the folder of all mail when it is listed is in its own folder by then.
	if i := slices.IndexFunc(folders, func(f Folder) bool { return f.Use == UseAll }); i > 0 {
		folders[0], folders[i] = folders[i], folders[0]
	}
	for _, f := range folders {
		at := account.Folder{InAccount: r.opts.Labelled, OnServer: true, Role: roleOf(f, folders)}
		if isVague(f) && f.Name != r.junk {
			at.Role = account.Suspect
		}
		if err := r.folder(f, at); err != nil {
			return err
		}
	}
	return nil
}

func (r *remote) folder(f Folder, at account.Folder) error {
	place := r.Path + "/" + f.Name
	listing, err := r.Server.List(f.Name, r.opts.since)
	if errors.Is(err, ErrUnopened) && at.Role != account.Junk && f.Use != UseInbox {
		r.to.skip(r.Path, "folders that the server would not open")
		return nil
	} else if err != nil {
		return err
	}
	r.to.enter(at)
	if f.Name == r.junk {
		r.to.listedJunk(listing)
	}
	itemOf := func(m Stored) item {
		it := item{Document: Document{Source: fmt.Sprintf("%s;UID=%d", place, m.UID), Place: place}, folder: at, stored: &m, inAllMail: f.Use == UseAll}
		it.state = account.State{Unread: m.Unread, Deleted: m.Deleted}
		if m.Draft {
			it.state.Role = account.Drafts
		}
		it.key = func() account.Key { return keyOf(f.Name, int64(m.Validity), int64(m.UID)) }
		return it
	}

	// The messages that must be read now are fetched together, and any other alone
	// if it turns out to be needed.
	var wanted []Stored
	for _, m := range listing.Messages {
		it := itemOf(m)
		if r.to.wants(it) {
			wanted = append(wanted, m)
			continue
		}
		it.open = func() (Document, error) { return r.fetchOne(m, it.Document) }
		if err := r.to.take(it); err != nil {
			return err
		}
	}
	unsent := len(wanted)
	err = r.Server.Fetch(wanted, func(m Stored, arrived time.Time, content io.Reader, size int64) (err error) {
		it := itemOf(m)
		if it.Document, err = withContent(it.Document, content, size); err != nil {
			return err
		}
		if !arrived.IsZero() {
			it.arrived = func() time.Time { return arrived }
		}
		unsent--
		return r.to.take(it)
	})
	for ; err == nil && unsent > 0; unsent-- {
		r.to.skip(place, UnsentReason)
	}
	return err
}

func (r *remote) fetchOne(m Stored, named Document) (d Document, err error) {
	missing := fs.ErrNotExist
	err = r.Server.Fetch([]Stored{m}, func(_ Stored, _ time.Time, content io.Reader, size int64) (err error) {
		d, err = withContent(named, content, size)
		missing = nil
		return err
	})
	return d, cmp.Or(err, missing)
}

func withContent(named Document, content io.Reader, size int64) (Document, error) {
	m, err := mbox.Whole(chunk.NewReader(content, size))
	return newDocument(m, named.Source, location{place: named.Place}), err
}
