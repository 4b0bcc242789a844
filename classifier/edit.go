package classifier

import (
	"fmt"
	"strings"

	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/tokenize"
)

// Forget takes documents back out, and says for each whether it was known. A
// Document with only an ID names the one that was learned with that ID.
//
// The latest documents are subtracted. One that has been through a refit has
// shaped the weights of others, so it takes another to remove all trace of it.
func (m *Model) Forget(docs ...Document) (known []bool, err error) {
	known = make([]bool, len(docs))
	err = m.write(func(w *worker, own, base *state) error {
		gone, needsRefit := map[tokenize.Identity]bool{}, false
		var records []*ledger.Record
		for i, doc := range docs {
			id, err := w.tokenizer.Identity(doc)
			if err != nil {
				return err
			}
			r := own.find(id)
			if known[i] = r != nil; r != nil && !gone[id] {
				gone[id], records = true, append(records, r)
				needsRefit = needsRefit || r.Sequence <= own.summary.Refitted || own.wouldEmpty(r, len(records))
			}
		}
		if !needsRefit {
			for _, r := range records {
				m.replace(&learner{own: own}, r, nil, nil)
			}
			return nil
		}
		return m.relabel(w, own, base, func(r *ledger.Record, label string) string {
			if gone[r.Identity] {
				return ""
			}
			return label
		})
	})
	if err != nil {
		return nil, err
	}
	return known, nil
}

// wouldEmpty reports whether r's class could be left empty by taking n
// documents from the model.
func (st *state) wouldEmpty(r *ledger.Record, n int) bool {
	return st.class(r).Documents <= n
}

func (m *Model) relabel(w *worker, own, base *state, relabel func(*ledger.Record, string) string) error {
	f := newFit(w, own, base)
	f.relabel = relabel
	return m.refit(f, new(Report))
}

// RenameClass renames a class. If the new name is taken, the two are merged.
func (m *Model) RenameClass(from, to string) error {
	if err := checkLabel(to); err != nil {
		return err
	}
	return m.moveClass(from, to)
}

// RemoveClass forgets all the documents of a class.
func (m *Model) RemoveClass(name string) error { return m.moveClass(name, "") }

func (m *Model) moveClass(from, to string) error {
	return m.write(func(w *worker, own, base *state) error {
		if classNamed(own.summary.Classes, from).Documents == 0 {
			return fmt.Errorf("the model has no class %q: its classes are %s", from, strings.Join(namesOf(own.summary.Classes), ", "))
		}
		return m.relabel(w, own, base, func(_ *ledger.Record, label string) string {
			if label == from {
				return to
			}
			return label
		})
	})
}

// Configure applies the settings in changes that are not zero, as
// Settings.Amend does. Its report counts what a lower size cap dropped.
func (m *Model) Configure(changes Settings) (report Report, err error) {
	err = m.write(func(w *worker, own, base *state) error {
		settings, err := own.settings.Amend(changes)
		if err != nil || settings == own.settings {
			return err
		}
		amended := *own
		amended.settings = settings
		if settings.Smoothing == own.settings.Smoothing && amended.size() <= amended.budget() {
			m.install(amended.compacted())
			return nil
		}
		return m.refit(newFit(w, &amended, base), &report)
	})
	return report, err
}
