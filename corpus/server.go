package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	// since. Its error is fs.ErrNotExist if the folder cannot be opened.
	List(folder string, since time.Time) ([]Stored, error)

	// Fetch calls use with each of the messages that is still there, when it
	// arrived, and its content. It may call again for one whose content failed.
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

const useAll = "All"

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

// ErrNoJunkFolder is the error for learning from a Server that has none.
var ErrNoJunkFolder = errors.New("no junk folder was found; create one named Junk and move some spam there, or name yours with Account.Junk")

// JunkFolder returns the name of the folder to which spam belongs: the one that the
// server calls so, or else the outermost with such a name. It is "" if there is none.
func JunkFolder(all []Folder) (name string) {
	depth := 0
	for _, f := range all {
		if f.Use == "Junk" {
			return f.Name
		}
		if roleOf(f, all) == account.Junk && (name == "" || len(f.Path) < depth) {
			name, depth = f.Name, len(f.Path)
		}
	}
	return name
}

// A remote is the source for a Server.
type remote struct {
	Source
	opts *Options
	to   sink
}

func (r *remote) scan(to sink) {
	r.to = to
	to.fail(r.Path, r.folders())
}

func (r *remote) folders() error {
	folders, err := r.Server.Folders()
	switch {
	case err != nil:
		return err
	case r.Label != "":
		return errors.New("is an account, whose folders give the labels; give it with none")
	case r.opts.Labelled && JunkFolder(folders) == "":
		return ErrNoJunkFolder
	}
	// What is in the folder of all mail when it is listed is in its own folder by then.
	if i := slices.IndexFunc(folders, func(f Folder) bool { return f.Use == useAll }); i > 0 {
		folders[0], folders[i] = folders[i], folders[0]
	}
	for _, f := range folders {
		if err := r.folder(f, account.Folder{InAccount: r.opts.Labelled, Role: roleOf(f, folders)}); err != nil {
			return err
		}
	}
	return nil
}

func (r *remote) folder(f Folder, at account.Folder) error {
	place := r.Path + "/" + f.Name
	messages, err := r.Server.List(f.Name, r.opts.since)
	if errors.Is(err, fs.ErrNotExist) && at.Role != account.Junk && f.Use != "Inbox" {
		r.to.skip(r.Path, "folders that the server would not open")
		return nil
	} else if err != nil {
		return err
	}
	r.to.enter(at)
	itemOf := func(m Stored) item {
		it := item{Document: Document{Source: fmt.Sprintf("%s;UID=%d", place, m.UID), Place: place}, folder: at, stored: &m, isSpare: f.Use == useAll}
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
	for _, m := range messages {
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
	return r.Server.Fetch(wanted, func(m Stored, arrived time.Time, content io.Reader, size int64) (err error) {
		it := itemOf(m)
		if it.Document, err = withContent(it.Document, content, size); err != nil {
			return err
		}
		it.arrived = func() time.Time { return arrived }
		return r.to.take(it)
	})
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
