package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
)

const stdinPath = "-"

// A reader is one run through the sources.
type reader struct {
	opts    Options
	sources []Source
	yield   func(Document, error) bool
	stopped bool // the caller wants no more

	charset encoding.Encoding // nil if bytes are passed on as they are
	claims  map[string]string // real path -> label of the labelled sources; made on first use

	// These describe the current source.
	visited map[string]bool // real paths of its folders
	skipped []skip
	skipAt  map[skip]int // index in skipped, by an entry with n = 0
	guessed bool         // some of its labels came from folders and flags
	sawJunk bool
	only    string // the one document that it names as "path:N", if it does
	sawOnly bool
}

type skip struct {
	place, reason string
	n             int
}

func (r *reader) run() {
	if r.opts.Now.IsZero() {
		r.opts.Now = time.Now()
	}
	if r.opts.Stdin == nil {
		r.opts.Stdin = os.Stdin
	}
	if name := r.opts.Encoding; name != "" {
		var err error
		if r.charset, err = htmlindex.Get(name); err != nil || r.charset == encoding.Replacement {
			r.yield(Document{}, fmt.Errorf("Options.Encoding %q is not known; give a name such as utf-8, utf-16le, latin1, windows-1251, shift_jis or gbk", name))
			return
		}
	}
	for _, source := range r.sources {
		if r.stopped {
			return
		}
		r.source(source)
	}
}

func (r *reader) source(source Source) {
	r.visited, r.skipped, r.skipAt, r.guessed, r.sawJunk = nil, nil, nil, false, false
	sc := labelled(NormalLabel(source.Label))
	sc.named, sc.place = true, filepath.Dir(source.Path)
	switch {
	case sc.label == "" && source.Label != "":
		r.fail(source.Path, errors.New("its label is blank; give it a name"))
	case source.Path == stdinPath:
		sc.place = stdinPath
		r.fail(stdinPath, r.content(chunk.NewReader(r.opts.Stdin, 0), stdinPath, sc))
	case containerOf(source.Path) != "":
		r.pick(source.Path, sc)
		return
	default:
		r.namedPath(source.Path, sc)
	}
	for _, s := range r.skipped {
		r.opts.Skipped(s.place, s.reason, s.n)
	}
	if r.guessed && !r.sawJunk && !slices.ContainsFunc(r.sources, isSpamSource) {
		r.fail(source.Path, errors.New("no junk folder, label or keyword was recognised, so its spam cannot be told from its ham; name the junk folder with Source{Label: spam} as well, or give Source{Label: ham} if it holds no spam"))
	}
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

// pick reads one message of an mbox, or one row of a table.
func (r *reader) pick(name string, sc scope) {
	r.only, r.sawOnly = name, false
	r.namedPath(containerOf(name), sc)
	if r.only = ""; !r.sawOnly {
		r.fail(name, errors.New("no document was found there; give an mbox's message by its number and a table's row by its first line, as chaff classify prints them"))
	}
}

func isSpamSource(s Source) bool { return account.NameRole(s.Label) == account.Junk }

// emit hands a document to the caller, unless another one was picked.
func (r *reader) emit(d Document) {
	if r.only != "" && d.Source != r.only {
		r.fail(d.Source, d.Close())
		return
	}
	r.sawOnly = true
	r.stopped = r.stopped || !r.yield(d, nil)
}

// fail hands an error about a path to the caller, unless it is nil.
func (r *reader) fail(path string, err error) {
	if err == nil || r.stopped {
		return
	}
	if named, ok := err.(*fs.PathError); ok && named.Path == path { //nolint:errorlint // only the outermost would repeat the path
		err = named.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%w; check the path", err)
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("%w; run as a user who may read it", err)
	}
	if path == stdinPath {
		path = "standard input"
	}
	r.stopped = !r.yield(Document{}, fmt.Errorf("%s: %w", path, err))
}

// skip counts one thing that was left out.
func (r *reader) skip(place, reason string) {
	if r.opts.Skipped == nil {
		return
	}
	key := skip{place: place, reason: reason}
	i, ok := r.skipAt[key]
	if !ok {
		if r.skipAt == nil {
			r.skipAt = map[skip]int{}
		}
		i = len(r.skipped)
		r.skipAt[key], r.skipped = i, append(r.skipped, key)
	}
	r.skipped[i].n++
}

// claimed reports whether another source names this real path and gives it
// another label, which then stands: so a junk folder of any name can be picked
// out of an account.
func (r *reader) claimed(real string, sc scope) bool {
	if !r.opts.Labelled || len(r.sources) == 1 {
		return false
	}
	if r.claims == nil {
		r.claims = map[string]string{}
		for _, s := range r.sources {
			if s.Label != "" {
				r.claims[realPath(s.Path)] = NormalLabel(s.Label)
			}
		}
	}
	label, ok := r.claims[real]
	return ok && label != sc.label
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
