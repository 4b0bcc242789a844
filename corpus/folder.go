package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
)

// A folder is a listing that is being read.
type folder struct {
	listing
	real string // its path with no links in it
}

// namedFolder reads a folder that is a source.
func (r *reader) namedFolder(path string, sc scope) {
	l, err := list(path)
	if err != nil {
		r.fail(path, err)
		return
	}
	f := folder{l, realPath(path)}
	r.visited = map[string]bool{f.real: true}
	sc.named, sc.place = false, filepath.Clean(path)
	switch {
	case isMaildirBox(f.real) && !r.bare(sc):
		r.maildirBoxes(listing{path: filepath.Join(path, "..")}, []listing{l}, sc)
	case !r.bare(sc):
		r.folder(f, sc)
	case f.isAccount():
		sc.account, sc.store, r.guessed = true, true, true
		r.folder(f, sc)
	case len(f.folders()) > 0:
		r.fail(path, r.classFolders(f, sc))
	default:
		r.fail(path, r.tableFolder(f, sc))
	}
}

// classFolders reads a folder whose subfolders are named for their classes.
func (r *reader) classFolders(f folder, sc scope) error {
	if n := len(f.folders()); n > MaxClasses {
		return fmt.Errorf("has %d subfolders, and the limit is %d classes; if they are all of one class, give it with Source{Label: NAME}", n, MaxClasses)
	}
	if f.hasFolder("train") && f.hasFolder("test") {
		return fmt.Errorf("its subfolders would be learned as the classes train and test; give %s, or name those classes with Source{Label: NAME}", f.join("train"))
	}
	for _, e := range f.entries {
		switch {
		case f.ignores(e) || r.stopped:
		case !e.kind.IsDir():
			r.skip(sc.place, "files outside the class folders")
		default:
			class := labelled(NormalLabel(strings.TrimSuffix(e.name, ".mbox")))
			if class.label == "" {
				r.fail(f.join(e.name), errors.New("has a blank name, which is no class; rename it"))
			} else if child, ok := r.enter(f, e, class); ok {
				class.place = filepath.Clean(child.path)
				r.folder(child, class)
			}
		}
	}
	return nil
}

// tableFolder reads the files that carry labels in a folder that gives none.
func (r *reader) tableFolder(f folder, sc scope) error {
	carriesLabels := func(e entry) bool {
		format := formatOf(e.name)
		return format == tableFormat || format == mboxFormat
	}
	if !slices.ContainsFunc(f.entries, carriesLabels) {
		return errors.New("has no class folders or tables and is no mail account, so it carries no labels; give it one with Source.Label")
	}
	for _, e := range f.entries {
		switch {
		case f.ignores(e):
		case carriesLabels(e):
			r.file(f, e, sc, r.content)
		default:
			r.skip(sc.place, "files that are no tables")
		}
	}
	return nil
}

// folder reads the files in a folder, and then its subfolders.
func (r *reader) folder(f folder, sc scope) {
	r.sawJunk = r.sawJunk || sc.role == account.Junk
	maildir := f.isMaildir()
	sc.store = sc.store || maildir || f.isMH() || f.isClient() || r.opts.Labelled && f.hasInbox()
	switch {
	case maildir:
		r.maildir(f, sc)
	case f.isMH() || f.isNumbered():
		r.mhFolder(f, sc)
	case !f.isProfile():
		for _, e := range f.entries {
			if !e.kind.IsDir() && !f.ignores(e) {
				r.sawJunk = r.sawJunk || sc.account && account.FolderRole(e.name) == account.Junk
				r.file(f, e, sc, r.content)
			}
		}
	}
	for _, e := range f.entries {
		switch {
		case !e.kind.IsDir() || r.stopped:
		case maildir && (e.name == "cur" || e.name == "new" || e.name == "tmp"):
		case f.isProfile() && e.name != "Mail" && e.name != "ImapMail":
		case f.ignores(e) && (!e.hidden() || !f.peek(e).isMaildir()):
		default:
			if child, ok := r.enter(f, e, sc); ok {
				r.folder(child, subScope(sc, child, e.name))
			}
		}
	}
}

// subScope returns the scope of a folder that lies in sc. Outside a mail store
// names mean nothing, except that junk is never ham.
func subScope(sc scope, child folder, name string) scope {
	sc.store = sc.store || isAppleMailbox(name) || child.isMaildir() || child.isMH()
	if role := account.FolderRole(name); sc.store || role == account.NotJunk || role == account.Junk && sc.wanted == account.NotJunk {
		sc.role = sc.role.Child(role)
	}
	// Apple Mail spreads a mailbox over folders that mean nothing to its owner.
	if !isAppleMailbox(sc.place) || isAppleMailbox(name) {
		sc.place = filepath.Clean(child.path)
	}
	return sc
}

// resolve returns an entry's real path, and whether it is this source's to read.
func (r *reader) resolve(f folder, e entry, sc scope) (string, bool) {
	real := listing{path: f.real}.join(e.name)
	if e.link {
		real = realPath(real)
	}
	return real, !r.stopped && !r.claimed(real, sc)
}

// enter lists a subfolder, unless it has been read, as in a loop of links.
func (r *reader) enter(f folder, e entry, sc scope) (folder, bool) {
	real, ok := r.resolve(f, e, sc)
	if !ok {
		return folder{}, false
	}
	// A link to a folder beside or above it would give that a second name and
	// role, or lead out into everything around the source.
	beside := e.link && filepath.Dir(real) == f.real && (f.isMaildir() || !strings.HasPrefix(filepath.Base(real), "."))
	if r.visited[real] || beside || e.link && strings.HasPrefix(f.real, listing{path: real}.join("")) {
		r.skip(f.join(e.name), "links to folders already covered")
		return folder{}, false
	}
	r.visited[real] = true
	l, err := list(f.join(e.name))
	r.fail(l.path, err)
	return folder{l, real}, err == nil
}

// file reads one of a folder's files with the given function.
func (r *reader) file(f folder, e entry, sc scope, read func(*chunk.Reader, string, scope) error) {
	if _, ok := r.resolve(f, e, sc); !ok {
		return
	}
	if !e.kind.IsRegular() {
		r.skip(sc.place, "pipes, sockets and devices")
		return
	}
	path := f.join(e.name)
	r.fail(path, withFile(path, func(in *chunk.Reader) error { return read(in, path, sc) }))
}

// mhFolder reads the files of a folder that are named by numbers, in their
// order. MH deletes one by putting a comma or # before its name.
func (r *reader) mhFolder(f folder, sc scope) {
	var unseen account.Unseen
	if sc.account && f.has(mhSequences) {
		sequences, err := os.ReadFile(f.join(mhSequences))
		r.fail(f.join(mhSequences), err)
		unseen = account.ParseUnseen(sequences)
	}
	byNumber := func(a, b entry) int { return cmp.Compare(len(a.name), len(b.name)) }
	for _, e := range slices.SortedStableFunc(slices.Values(f.entries), byNumber) {
		switch {
		case e.kind.IsDir() || f.ignores(e):
		case isNumber(strings.TrimSuffix(e.name, ".gz")):
			r.file(f, e, sc, func(in *chunk.Reader, path string, sc scope) error {
				if r.opts.Lines {
					return r.content(in, path, sc)
				}
				return r.message(in, path, sc, account.State{Unread: unseen.Has(e.name)})
			})
		case isNumber(strings.TrimLeft(e.name, ",#")):
			r.skip(sc.place, "deleted")
		default:
			r.skip(sc.place, "not mail")
		}
	}
}
