package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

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

	// A survey, if there is one, takes the mail of an account in place of the policy.
	survey *survey
	root   string // the source's path, which for a Maildir is the inbox
	inner  bool   // the source is a folder of that account, given under a label

	place        string // of the latest item that was surveyed
	placeIsInbox bool

	sawAccount, sawJunk bool
	skips               skips
}

// skips count what is left out, in the order first met.
type skips struct {
	order  []skip
	counts map[skip]int
}

type skip struct{ place, reason string }

func (all *skips) add(place, reason string) {
	s := skip{place, reason}
	if all.counts == nil {
		all.counts = map[skip]int{}
	}
	if all.counts[s] == 0 {
		all.order = append(all.order, s)
	}
	all.counts[s]++
}

// report calls skipped with each, unless it is nil.
func (all *skips) report(skipped func(place, reason string, n int)) {
	for _, s := range all.order {
		if skipped != nil {
			skipped(s.place, s.reason, all.counts[s])
		}
	}
}

// finish reports what was left out of the source. It refuses an account that
// had no junk, unless another source names that.
func (l *labeller) finish(name string, skipped func(place, reason string, n int), junkIsNamed bool) {
	l.skips.report(skipped)
	if l.sawAccount && !l.sawJunk && !junkIsNamed {
		l.fail(name, errors.New("no junk folder or label was recognised, so its spam cannot be told from its ham; name the junk folder with Source{Label: spam} as well, or give Source{Label: ham} if it holds no spam"))
	}
}

func (l *labeller) stopped() bool { return l.done }

func (l *labeller) enter(f account.Folder) {
	l.sawAccount = l.sawAccount || f.InAccount
	if l.survey != nil && f.InAccount {
		l.survey.isAccount = true
	}
	l.sawJunk = l.sawJunk || f.Role == account.Junk
}

// surveys reports whether an item that lies on a side is the survey's to take.
func (l *labeller) surveys(it item, side account.Side) bool {
	if l.survey == nil || it.Row || !it.folder.InAccount && (!l.inner || it.Named) {
		return false
	}
	// A filter must know unread mail in any folder, or it would be new if it came to the inbox.
	return side != account.Nowhere || l.survey.filters && it.state.Unread && !it.state.Deleted
}

func (l *labeller) isInInbox(it item) bool {
	if it.Place != l.place {
		l.place, l.placeIsInbox = it.Place, it.Place == l.root || account.IsInbox(filepath.Base(it.Place))
	}
	return l.placeIsInbox || it.state.Role == account.Inbox
}

func (l *labeller) listedJunk(junk Listing) {
	if l.survey != nil {
		l.survey.countUnseen(junk)
	}
}

func (l *labeller) wants(it item) bool {
	side, reason := l.policy.Place(it.folder, it.state)
	if l.surveys(it, side) {
		return l.survey.known(it.lastingKey()) == nil
	}
	return reason == "" && !it.inAllMail
}

func (l *labeller) take(it item) error {
	l.sawJunk = l.sawJunk || it.folder.IsJunk(it.state)
	side, reason := l.policy.Place(it.folder, it.state)
	if l.surveys(it, side) {
		if side == account.Nowhere {
			l.skip(it.Place, reason)
		}
		return l.survey.see(it, side, l.isInInbox(it), l.pass)
	}
	if it.inAllMail {
		reason = "it repeats the other folders"
	}
	label := cmp.Or(it.folder.Label, it.Label)
	if it.folder.InAccount {
		label = side.Label()
		reason = cmp.Or(reason, account.MarkReason(side, it.state.Marked))
	}
	reason = cmp.Or(reason, l.rowReason(it, label))
	if reason != "" {
		l.skip(it.Place, reason)
		return it.Close()
	}
	d, err := it.opened()
	if err != nil {
		return err
	}
	if it.folder.InAccount && side == account.Kept && it.state.Unread {
		said, _ := stampOf(d.header())
		reason = l.policy.UnreadReason(said >= account.Unsure, it.arrival(d))
		if reason != "" {
			l.skip(it.Place, reason)
			return d.Close()
		}
	}
	d.Label = label
	return l.pass(d)
}

// pass yields a document.
func (l *labeller) pass(d Document) error {
	l.yielded++
	if l.done || !l.yield(d, nil) {
		l.done = true
		return errStopped
	}
	return nil
}

// rowReason returns why a row cannot be learned, if the item is such a one.
func (l *labeller) rowReason(it item, label string) string {
	switch {
	case !it.Row || !l.policy.Learning:
	case label == "":
		return "rows with no label"
	case len(it.Data) == 0:
		return "rows with no text"
	}
	return ""
}

func (l *labeller) skip(place, reason string) { l.skips.add(place, reason) }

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
