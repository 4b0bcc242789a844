package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
	"github.com/chaff/chaff/tokenize"
)

// accountDepth is how far down a mail program's own files are looked for:
// enough to get from ~/.thunderbird to a server's folder.
const accountDepth = 3

// A listing is a folder's content, in the order of its names.
type listing struct {
	path    string
	entries []entry
}

type entry struct {
	name string
	kind fs.FileMode // that of the target, for a link that has one
	link bool
}

func (e entry) hidden() bool { return e.name[0] == '.' }

func list(path string) (listing, error) {
	found, err := readFolder(path)
	l := listing{path, make([]entry, len(found))}
	for i, f := range found {
		e := entry{name: f.Name(), kind: f.Type(), link: f.Type() == fs.ModeSymlink}
		if e.link {
			e.kind = 0 // a broken link fails when it is opened
			if info, err := os.Stat(l.join(e.name)); err == nil {
				e.kind = info.Mode().Type()
			}
		}
		l.entries[i] = e
	}
	slices.SortFunc(l.entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return l, err
}

// readFolder is os.ReadDir without the sorting, which is slow through its interfaces.
func readFolder(path string) ([]fs.DirEntry, error) {
	folder, err := os.Open(path + string(filepath.Separator) + ".") // which refuses a pipe
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }() // nothing was written
	return folder.ReadDir(-1)
}

// join returns the path of an entry, keeping the folder's path as it was given.
func (l listing) join(name string) string {
	if os.IsPathSeparator(l.path[len(l.path)-1]) {
		return l.path + name
	}
	return l.path + string(filepath.Separator) + name
}

// peek lists a subfolder. An error is left for when the folder is read.
func (l listing) peek(e entry) listing {
	child, _ := list(l.join(e.name))
	return child
}

func (l listing) find(name string) (entry, bool) {
	i, ok := slices.BinarySearchFunc(l.entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
	if !ok {
		return entry{}, false
	}
	return l.entries[i], true
}

func (l listing) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, ok := l.find(name); return ok })
}

func (l listing) hasFolder(name string) bool {
	e, _ := l.find(name)
	return e.kind.IsDir()
}

// folders returns the subfolders that may hold documents and are not hidden.
func (l listing) folders() (found []entry) {
	for _, e := range l.entries {
		if e.kind.IsDir() && !l.ignores(e) {
			found = append(found, e)
		}
	}
	return found
}

// isMaildir allows for the empty folders that archives and git lose, and for
// a class named "new".
func (l listing) isMaildir() bool {
	cur, fresh, tmp := l.hasFolder("cur"), l.hasFolder("new"), l.hasFolder("tmp")
	switch {
	case cur:
		return fresh || tmp || len(l.folders()) == 1
	case fresh:
		return tmp && len(l.folders()) == 2
	}
	return false
}

// isMaildirBox reports whether dir is the cur or new of a Maildir.
func isMaildirBox(dir string) bool {
	name := filepath.Base(dir)
	return name == "cur" && (isFolder(dir+"/../new") || isFolder(dir+"/../tmp")) || name == "new" && isFolder(dir+"/../cur")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// hasMaildirChild reports whether a hidden subfolder is one of Maildir++.
func (l listing) hasMaildirChild() bool {
	return slices.ContainsFunc(l.entries, func(e entry) bool { return e.hidden() && e.kind.IsDir() && l.peek(e).isMaildir() })
}

const mhSequences = ".mh_sequences"

// isMH reports whether a mail program has marked the folder as one of MH's.
func (l listing) isMH() bool {
	return l.has(mhSequences, ".xmhcache", ".claws_mark", ".sylpheed_mark")
}

// isNumbered reports whether the files are named as in an MH folder, and not
// as mboxes named for years or months are.
func (l listing) isNumbered() bool {
	numbered := false
	for _, e := range l.entries {
		if e.kind.IsDir() || l.ignores(e) {
			continue
		}
		if !isNumber(strings.TrimLeft(e.name, ",#")) {
			return false
		}
		isDate := (len(e.name) == 4 || len(e.name) == 6) && (e.name[:2] == "19" || e.name[:2] == "20")
		numbered = numbered || !isDate
	}
	return numbered
}

func inMHFolder(path string) bool {
	if !isNumber(filepath.Base(path)) {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(path), mhSequences))
	return err == nil
}

func isNumber(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

func isAppleMailbox(name string) bool { return strings.HasSuffix(name, ".mbox") }

// isClient reports whether the folder is Thunderbird's or Apple Mail's.
func (l listing) isClient() bool {
	return l.isProfile() || slices.ContainsFunc(l.entries, func(e entry) bool {
		return strings.HasSuffix(e.name, ".msf") || e.kind.IsDir() && isAppleMailbox(e.name) && account.FolderRole(e.name) == account.Inbox
	})
}

func (l listing) isProfile() bool {
	return l.has("prefs.js") && (l.hasFolder("Mail") || l.hasFolder("ImapMail"))
}

// hasInbox reports whether a mailbox, not a plain folder, is named as an inbox.
func (l listing) hasInbox() bool {
	return slices.ContainsFunc(l.entries, func(e entry) bool {
		if isNumber(e.name[:1]) || !account.IsInbox(e.name) {
			return false
		}
		if !e.kind.IsDir() {
			return true
		}
		child := l.peek(e)
		return child.isMaildir() || child.isMH()
	})
}

// isAccount reports whether the folder holds somebody's mail folders, and not
// a folder for each class, as a model of some kind would read it.
func (l listing) isAccount(kind tokenize.Kind) bool {
	return l.isMaildir() || l.hasMaildirChild() || l.holdsAccount(accountDepth, true) || kind != tokenize.Text && l.isSavedAccount()
}

// isSavedAccount reports whether mail has been saved in a plain folder that is named as
// an inbox, beside one for junk. Classes of texts may have those names too.
func (l listing) isSavedAccount() bool {
	isJunk := func(e entry) bool { return !l.ignores(e) && account.FolderRole(e.name) == account.Junk }
	isInbox := func(e entry) bool { return account.IsInbox(e.name) && l.peek(e).holdsMail() }
	return slices.ContainsFunc(l.folders(), isInbox) && slices.ContainsFunc(l.entries, isJunk)
}

// holdsMail reports whether most of the first files in and below the folder are mail.
func (l listing) holdsMail() bool {
	const enough = 20
	files := l.firstFiles(enough, accountDepth)
	r, mail := recogniser{opts: new(Options)}, 0
	for _, path := range files {
		_ = withFile(path, func(in *chunk.Reader) error { // an error is left for when the file is read
			head := r.decode(in, path).Peek(headSize)
			if isMail(head) || mbox.Begins(head) || formatOf(path) == appleFormat {
				mail++
			}
			return nil
		})
	}
	return 2*mail > len(files)
}

// firstFiles returns the paths of at most n files, down to some depth.
func (l listing) firstFiles(n, depth int) (paths []string) {
	for _, e := range l.entries {
		switch {
		case len(paths) == n:
			return paths
		case l.ignores(e):
		case e.kind.IsRegular():
			paths = append(paths, l.join(e.name))
		case e.kind.IsDir() && depth > 0:
			paths = append(paths, l.peek(e).firstFiles(n-len(paths), depth-1)...)
		}
	}
	return paths
}

// isWholeAccount reports whether the folder has an inbox, and with it a junk
// Maildir or the state that mbsync keeps. A class would have neither.
func (l listing) isWholeAccount() bool {
	marked := slices.ContainsFunc(l.entries, func(e entry) bool {
		if !e.kind.IsDir() {
			return false
		}
		role := account.FolderRole(e.name)
		return role == account.Junk && l.peek(e).isMaildir() ||
			role == account.Inbox && l.peek(e).has(".mbsyncstate", ".uidvalidity", ".isyncuidmap.db")
	})
	return marked && (l.isMaildir() || l.hasInbox())
}

// holdsAccount looks for an account in the folder and below it. A mere inbox
// counts only if nothing stands beside the folders on the way to it, which
// could otherwise be classes that each hold one.
func (l listing) holdsAccount(depth int, alone bool) bool {
	if l.isClient() || l.isWholeAccount() || alone && (filepath.Base(l.path) == "Takeout" || l.hasInbox()) {
		return true
	}
	folders := l.folders()
	if depth == 0 || l.isMaildir() || slices.ContainsFunc(folders, func(e entry) bool {
		role := account.FolderRole(e.name)
		return role == account.Junk || role == account.NotJunk
	}) {
		return false
	}
	return slices.ContainsFunc(folders, func(e entry) bool {
		return l.peek(e).holdsAccount(depth-1, alone && len(folders) == 1)
	})
}

// ignores reports whether an entry is hidden, or is something that systems and
// mail programs keep for themselves.
func (l listing) ignores(e entry) bool {
	if e.hidden() {
		return true
	}
	switch e.name {
	case "__MACOSX", "Thumbs.db", "desktop.ini", "Info.plist", "table_of_contents", "msgFilterRules.dat", "popstate.dat",
		"filterlog.html", "junklog.html", "maildirfolder", "maildirsize", "dovecot-keywords", "dovecot-uidlist",
		"cyrus.cache", "cyrus.header", "cyrus.index":
		return true
	case "Attachments":
		return l.hasFolder("Messages")
	}
	switch filepath.Ext(e.name) {
	case ".msf", ".mozmsgs", ".emlxpart":
		return true
	}
	return strings.HasPrefix(e.name, "dovecot.") || strings.HasPrefix(e.name, "dovecot-uidvalidity") || strings.HasPrefix(e.name, "courierimap")
}
