package corpus

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chaff/chaff/corpus/internal/account"
)

// renameTries looks for a renamed file in the last listing, and then in a fresh one.
const renameTries = 2

// maildir reads the messages in cur and then in new.
func (w *walker) maildir(f folder, at location) {
	// New is listed first, so that a message on its way to cur is not missed.
	var boxes []listing
	for _, name := range [...]string{"new", "cur"} {
		if f.hasFolder(name) {
			box, err := list(f.join(name))
			w.fail(box.path, err)
			boxes = append([]listing{box}, boxes...)
		}
	}
	w.maildirBoxes(f.listing, boxes, at)
}

// maildirBoxes reads cur or new, or both, of the Maildir at root.
func (w *walker) maildirBoxes(root listing, boxes []listing, at location) {
	at.inStore = true
	real := realPath(root.path)
	read := func(path string) error {
		it := w.unopened(path, at, account.MaildirState(filepath.Base(path)))
		it.key = func() account.Key { return maildirKey(real, path) }
		return w.take(it)
	}
	if hasThunderbirdIndex(real) {
		in := w.inThunderbird(real)
		read = func(path string) error { return w.thunderbirdMessage(path, at, in) }
	}
	moved := renames{cur: root.join("cur")}
	for _, box := range boxes {
		f := folder{box, realPath(box.path)}
		for _, e := range box.entries {
			if !w.owns(f, e, at) || !e.kind.IsRegular() || box.ignores(e) {
				continue
			}
			path := box.join(e.name)
			err := read(path)
			// A mail reader renames a file whenever it changes a flag.
			for try := 0; errors.Is(err, fs.ErrNotExist) && !e.link && try < renameTries; try++ {
				if name := moved.find(e.name, try > 0); name != "" {
					path = listing{path: moved.cur}.join(name)
					err = read(path)
				}
			}
			if errors.Is(err, fs.ErrNotExist) && !e.link {
				w.skip(at.place, "moved away while being read")
			} else {
				w.fail(path, w.leaveOut(err, path, at))
			}
		}
	}
}

// maildirKey returns the key of a file in a Maildir, whose flags it leaves out. Mail
// programs begin a name with the time, and never use it twice. People may.
func maildirKey(root, path string) account.Key {
	const timeDigits = 10
	unique, _ := account.SplitMaildirName(filepath.Base(path))
	if len(unique) > timeDigits && isNumber(unique[:timeDigits]) {
		return keyOf(root+"/"+unique, 0, 0)
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0 // opening it will tell
	}
	return keyOf(root+"/"+unique, info.Size(), info.ModTime().UnixNano())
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
