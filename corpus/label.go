package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/chaff/chaff/corpus/internal/account"
)

// errStopped ends the reading of a file when the caller wants no more.
var errStopped = errors.New("no more documents are wanted")

// A labeller is the sink of one source. It applies the policy to each item,
// yields those that it admits, and counts the rest.
type labeller struct {
	policy  account.Policy
	yield   func(Document, error) bool
	done    bool // the caller wants no more
	yielded int

	sawAccount, sawJunk bool

	skips   []skip // in the order first met
	skipped map[skip]int
}

type skip struct{ place, reason string }

func (l *labeller) read(s source) {
	l.skipped = map[skip]int{}
	s.scan(l)
}

// finish reports what was left out of the source. It refuses an account that
// had no junk, unless another source names that.
func (l *labeller) finish(name string, skipped func(place, reason string, n int), junkIsNamed bool) {
	if skipped != nil {
		for _, s := range l.skips {
			skipped(s.place, s.reason, l.skipped[s])
		}
	}
	if l.sawAccount && !l.sawJunk && !junkIsNamed {
		l.fail(name, errors.New("no junk folder or label was recognised, so its spam cannot be told from its ham; name the junk folder with Source{Label: spam} as well, or give Source{Label: ham} if it holds no spam"))
	}
}

func (l *labeller) stopped() bool { return l.done }

func (l *labeller) enter(f account.Folder) {
	l.sawAccount = l.sawAccount || f.InAccount
	l.sawJunk = l.sawJunk || f.Role == account.Junk
}

func (l *labeller) take(it item) (err error) {
	l.sawJunk = l.sawJunk || it.folder.IsJunk(it.state)
	label, reason := l.label(it)
	if reason != "" {
		l.skip(it.Place, reason)
		return it.Close()
	}
	d := it.Document
	if it.open != nil {
		if d, err = it.open(); err != nil {
			return err
		}
	}
	d.Label = label
	l.yielded++
	if l.done || !l.yield(d, nil) {
		l.done = true
		return errStopped
	}
	return nil
}

// label returns an item's label, or the reason to leave it out.
func (l *labeller) label(it item) (label, reason string) {
	arrived := it.Date
	if it.arrived != nil {
		arrived = it.arrived
	}
	label, reason = l.policy.Label(it.folder, it.state, arrived)
	label = cmp.Or(label, it.Label)
	switch {
	case reason != "" || !it.Row || !l.policy.Learning:
	case label == "":
		reason = "rows with no label"
	case len(it.Data) == 0:
		reason = "rows with no text"
	}
	return label, reason
}

func (l *labeller) skip(place, reason string) {
	s := skip{place, reason}
	if l.skipped[s] == 0 {
		l.skips = append(l.skips, s)
	}
	l.skipped[s]++
}

func (l *labeller) fail(path string, err error) {
	if err == nil || l.done {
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
	l.done = !l.yield(Document{}, fmt.Errorf("%s: %w", displayName(path), err))
}

func displayName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return path
}
