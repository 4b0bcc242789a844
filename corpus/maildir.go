package corpus

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
)

// maildir reads the messages in cur and then in new.
func (r *reader) maildir(f folder, sc scope) {
	// New is listed first, so that a message on its way to cur is not missed.
	var boxes []listing
	for _, name := range [...]string{"new", "cur"} {
		if f.hasFolder(name) {
			box, err := list(f.join(name))
			r.fail(box.path, err)
			boxes = append([]listing{box}, boxes...)
		}
	}
	r.maildirBoxes(f.listing, boxes, sc)
}

// maildirBoxes reads cur or new, or both, of the Maildir at root.
func (r *reader) maildirBoxes(root listing, boxes []listing, sc scope) {
	keywordFile := root.join("dovecot-keywords")
	content, err := os.ReadFile(keywordFile)
	if r.opts.Labelled && !errors.Is(err, fs.ErrNotExist) {
		r.fail(keywordFile, err)
	}
	keywords := account.ParseKeywords(content)
	moved := renames{cur: root.join("cur")}
	for _, box := range boxes {
		f := folder{box, realPath(box.path)}
		for _, e := range box.entries {
			if _, ok := r.resolve(f, e, sc); !ok || !e.kind.IsRegular() || box.ignores(e) {
				continue
			}
			path := box.join(e.name)
			err := r.maildirFile(path, account.MaildirState(e.name, keywords), sc)
			// A mail reader renames a file whenever it changes a flag.
			for try := 0; errors.Is(err, fs.ErrNotExist) && !e.link && try < 2; try++ {
				if name := moved.find(e.name, try > 0); name != "" {
					path = listing{path: moved.cur}.join(name)
					err = r.maildirFile(path, account.MaildirState(name, keywords), sc)
				}
			}
			if errors.Is(err, fs.ErrNotExist) && !e.link {
				r.skip(sc.place, "moved away while being read")
			} else {
				r.fail(path, err)
			}
		}
	}
}

// maildirFile reads one message, and opens none that its flags rule out.
func (r *reader) maildirFile(path string, state account.State, sc scope) error {
	if _, ok := r.admit(sc, state, func() time.Time { return modified(path) }); !ok {
		return nil
	}
	return withFile(path, func(in *chunk.Reader) error { return r.message(in, path, sc, state) })
}

// renames finds the present names of files that have moved to or within cur.
type renames struct {
	cur   string
	names map[string]string // by the part that never changes
}

// find returns a file's name in cur, or "", from the last listing or a fresh one.
func (m *renames) find(old string, fresh bool) string {
	if m.names == nil || fresh {
		m.names = map[string]string{}
		l, _ := list(m.cur) // what cannot be listed is not found
		for _, e := range l.entries {
			unique, _ := account.SplitMaildirName(e.name)
			m.names[unique] = e.name
		}
	}
	unique, _ := account.SplitMaildirName(old)
	return m.names[unique]
}
