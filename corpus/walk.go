package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/internal/store"
)

const stdinPath = "-"

var errIsFolder = errors.New("is a folder, not a message")

// A walker is the source for a path. It finds the files there, and has the
// recogniser read each.
type walker struct {
	recogniser
	Source
	claims  func() map[string]string // see claimsOf
	visited map[string]bool          // real paths of folders
}

// A folder is a listing that is being read.
type folder struct {
	listing
	real string // its path with no links in it
}

func (w *walker) scan(to sink) {
	w.sink = to
	at := location{Folder: account.Labelled(NormalLabel(w.Label)), named: true, place: filepath.Dir(w.Path)}
	var err error
	switch {
	case at.Label == "" && w.Label != "":
		err = errors.New("its label is blank; give it a name")
	case w.Path == stdinPath:
		at.place = stdinPath
		err = w.stdin(chunk.NewReader(cmp.Or[io.Reader](w.opts.Stdin, os.Stdin), 0), at)
	default:
		err = withFile(w.Path, func(in *chunk.Reader) error { return w.namedFile(in, w.Path, at) })
	}
	if errors.Is(err, errIsFolder) {
		err = w.namedFolder(w.Path, at)
	}
	w.fail(w.Path, err)
}

// containerOf returns the file that a name of the form "path:N" points into. It
// returns "" for any other name, and for that of a file.
func containerOf(name string) string {
	path, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), ":")
	if !ok || strings.HasSuffix(name, ":") {
		return ""
	}
	if _, err := os.Lstat(name); err == nil {
		return ""
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return ""
	}
	return path
}

// withFile calls read with a file's content.
func withFile(path string, read func(*chunk.Reader) error) error {
	f, size, isDir, err := openFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // nothing was written
	if isDir {
		return errIsFolder
	}
	return read(chunk.NewReader(f, size))
}

// namedFile reads a file that is a source.
func (w *walker) namedFile(in *chunk.Reader, path string, at location) error {
	if !isMaildirBox(filepath.Dir(path)) && !inMHFolder(path) {
		return w.content(in, path, at)
	}
	at.inStore = true
	// A shell's pattern names deleted files too.
	deleted := w.opts.Labelled && account.MaildirState(filepath.Base(path)).Deleted
	return w.message(in, path, at, account.State{Deleted: deleted})
}

// namedFolder reads a folder that is a source.
func (w *walker) namedFolder(path string, at location) error {
	l, err := list(path)
	if err != nil {
		return err
	}
	f := folder{l, realPath(path)}
	w.visited = map[string]bool{f.real: true}
	at.named, at.place = false, filepath.Clean(path)
	switch {
	case f.isDbox():
		return errors.New("is " + dboxAdvice)
	case isMaildirBox(f.real) && !w.needsOwnLabels(at):
		w.maildirBoxes(listing{path: filepath.Join(path, "..")}, []listing{l}, at)
	case !w.needsOwnLabels(at):
		w.folder(f, at)
	case f.isAccount(w.opts.Kind):
		at.InAccount, at.inStore = true, true
		w.folder(f, at)
	case len(f.folders()) > 0:
		return w.classFolders(f, at)
	default:
		return w.tableFolder(f, at)
	}
	return nil
}

// classFolders reads a folder whose subfolders are named for their classes.
func (w *walker) classFolders(f folder, at location) error {
	if n := len(f.folders()); n > classifier.MaxClasses {
		return fmt.Errorf("has %d subfolders, and the limit is %d classes; if they are all of one class, give it with Source{Label: NAME}", n, classifier.MaxClasses)
	}
	if f.hasFolder("train") && f.hasFolder("test") {
		return fmt.Errorf("its subfolders would be learned as the classes train and test; give %s, or name those classes with Source{Label: NAME}", f.join("train"))
	}
	for _, e := range f.entries {
		switch {
		case f.ignores(e) || w.stopped():
		case !e.kind.IsDir():
			w.skip(at.place, "files outside the class folders")
		default:
			class := location{Folder: account.Labelled(NormalLabel(strings.TrimSuffix(e.name, ".mbox")))}
			if class.Label == "" {
				w.fail(f.join(e.name), errors.New("has a blank name, which is no class; rename it"))
			} else if child, ok := w.descend(f, e, class); ok {
				class.place = filepath.Clean(child.path)
				w.folder(child, class)
			}
		}
	}
	return nil
}

// tableFolder reads the files that carry labels in a folder that gives none.
func (w *walker) tableFolder(f folder, at location) error {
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
			w.file(f, e, at, w.content)
		default:
			w.skip(at.place, "files that are no tables")
		}
	}
	return nil
}

// folder reads the files in a folder, and then its subfolders.
func (w *walker) folder(f folder, at location) {
	if f.isDbox() {
		w.fail(f.path, errors.New("is "+dboxAdvice))
		return
	}
	w.enter(at.Folder)
	maildir := f.isMaildir()
	at.inStore = at.inStore || maildir || f.isMH() || f.isClient() || w.opts.Labelled && f.hasInbox()
	switch {
	case maildir:
		w.maildir(f, at)
	case f.isMH() || f.isNumbered():
		w.mhFolder(f, at)
	case !f.isProfile():
		for _, e := range f.entries {
			if mailbox, isIndex := strings.CutSuffix(e.name, indexSuffix); isIndex && at.InAccount {
				w.countAbsent(f.join(mailbox), at)
			}
			if !e.kind.IsDir() && !f.ignores(e) {
				if at.InAccount { // the file is a mailbox, perhaps an empty one
					w.enter(account.Folder{Role: w.mailboxRole(f.join(e.name))})
				}
				w.file(f, e, at, w.content)
			}
		}
	}
	for _, e := range f.entries {
		switch {
		case !e.kind.IsDir() || w.stopped():
		case maildir && (e.name == "cur" || e.name == "new" || e.name == "tmp"):
		case f.isProfile() && e.name != "Mail" && e.name != "ImapMail":
		case f.ignores(e) && (!e.hidden() || !f.peek(e).isMaildir()):
		default:
			if child, ok := w.descend(f, e, at); ok {
				w.folder(child, at.inside(child, e.name, w.mailboxRole(child.path)))
			}
		}
	}
}

// inside returns the location within a subfolder that has a role. Outside a mail store
// names mean nothing, except that what may be junk is never ham.
func (at location) inside(child folder, name string, role account.Role) location {
	at.inStore = at.inStore || isAppleMailbox(name) || child.isMaildir() || child.isMH()
	mayBeJunk := role == account.Junk || role == account.Suspect
	if at.inStore || role == account.NotJunk || mayBeJunk && at.Wanted == account.NotJunk {
		at.Role = at.Role.Child(role)
	}
	// Apple Mail spreads a mailbox over folders that mean nothing to its owner.
	if !isAppleMailbox(at.place) || isAppleMailbox(name) {
		at.place = filepath.Clean(child.path)
	}
	return at
}

// resolve returns an entry's real path, and whether it is this source's to read.
func (w *walker) resolve(f folder, e entry, at location) (string, bool) {
	real := listing{path: f.real}.join(e.name)
	if e.link {
		real = realPath(real)
	}
	label, claimed := w.claims()[real]
	return real, !w.stopped() && (!claimed || store.SameLabel(label, at.Label))
}

// owns reports whether an entry is this source's to read.
func (w *walker) owns(f folder, e entry, at location) bool {
	if len(w.claims()) == 0 {
		return !w.stopped()
	}
	_, ok := w.resolve(f, e, at)
	return ok
}

// claimsOf maps the real paths of labelled sources to their labels. Where one
// source lies inside another, its own label stands: so a junk folder of any
// name can be picked out of an account.
func claimsOf(sources []Source, opts Options) map[string]string {
	claims := map[string]string{}
	for _, s := range sources {
		if s.Label != "" && opts.Labelled && len(sources) > 1 {
			claims[realPath(s.Path)] = NormalLabel(s.Label)
		}
	}
	return claims
}

// realPath returns the one name of a file that may have several. A path that
// leads nowhere is returned as it is, and fails when it is opened.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// descend lists a subfolder, unless it has been read, as in a loop of links.
func (w *walker) descend(f folder, e entry, at location) (folder, bool) {
	real, ok := w.resolve(f, e, at)
	if !ok {
		return folder{}, false
	}
	// A link to a folder beside or above it would give that a second name and
	// role, or lead out into everything around the source.
	beside := e.link && filepath.Dir(real) == f.real && (f.isMaildir() || !strings.HasPrefix(filepath.Base(real), "."))
	if w.visited[real] || beside || e.link && strings.HasPrefix(f.real, listing{path: real}.join("")) {
		w.skip(f.join(e.name), "links to folders already covered")
		return folder{}, false
	}
	w.visited[real] = true
	l, err := list(f.join(e.name))
	w.fail(l.path, err)
	return folder{l, real}, err == nil
}

// file reads one of a folder's files with the given function.
func (w *walker) file(f folder, e entry, at location, read func(*chunk.Reader, string, location) error) {
	if !w.owns(f, e, at) {
		return
	}
	if !e.kind.IsRegular() {
		w.skip(at.place, "pipes, sockets and devices")
		return
	}
	path := f.join(e.name)
	w.fail(path, withFile(path, func(in *chunk.Reader) error { return read(in, path, at) }))
}

// mhFolder reads the files of a folder that are named by numbers, in their
// order. MH deletes one by putting a comma or # before its name.
func (w *walker) mhFolder(f folder, at location) {
	var unseen account.Unseen
	if at.InAccount && f.has(mhSequences) {
		sequences, err := os.ReadFile(f.join(mhSequences))
		w.fail(f.join(mhSequences), err)
		unseen = account.ParseUnseen(sequences)
	}
	byNumber := func(a, b entry) int { return cmp.Compare(len(a.name), len(b.name)) }
	for _, e := range slices.SortedStableFunc(slices.Values(f.entries), byNumber) {
		switch {
		case e.kind.IsDir() || f.ignores(e):
		case isNumber(strings.TrimSuffix(e.name, ".gz")):
			w.file(f, e, at, func(in *chunk.Reader, path string, at location) error {
				if w.opts.Lines {
					return w.content(in, path, at)
				}
				return w.message(in, path, at, account.State{Unread: unseen.Has(e.name)})
			})
		case isNumber(strings.TrimLeft(e.name, ",#")):
			w.skip(at.place, "deleted")
		default:
			w.skip(at.place, "not mail")
		}
	}
}
