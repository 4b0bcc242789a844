package classifier

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chaff/chaff/internal/store"
)

// Forget takes documents back out, and says for each whether it was known. A
// Document with only an ID names the one that was learned with that ID.
//
// A document stops counting at once. One that has been through a refit has also
// shaped the weights of others, so it takes another to remove all trace of it. A large
// model puts that off until its next Refit. A mail model keeps a short hash of the
// document's identity, for Memory.Forgotten.
func (m *Model) Forget(docs ...Document) (known []bool, err error) {
	ids := make([]store.Identity, len(docs))
	for i, doc := range docs {
		if ids[i], err = m.identity(doc); err != nil {
			return nil, err
		}
	}
	err = m.write(func(l *learner) error {
		var e edit
		recent := true
		for _, id := range ids {
			r := l.own.Find(id)
			known = append(known, r != nil)
			if l.Settings.Kind == string(Mail) && l.own.Classes.Documents() > 0 {
				l.note(store.AboutDocument(id), store.Forgotten, 0)
			}
			if r != nil && e.removed[r.Identity] == nil {
				l.retract(r)
				e.remove(r)
				recent = recent && r.Sequence > l.own.Refitted
			}
		}
		if recent && l.canSubtract(e) || l.isSlight(e) {
			return l.applyEach(e, new(Report))
		}
		return l.refit(e, new(Report))
	})
	if err != nil {
		return nil, err
	}
	return known, nil
}

// RenameClass renames a class, or spells it another way. If the new name is that of
// another class, the two are merged.
func (m *Model) RenameClass(from, to string) error {
	if err := store.CheckLabel(to); err != nil {
		return err
	}
	return m.moveClass(from, to)
}

// RemoveClass forgets all the documents of a class.
func (m *Model) RemoveClass(name string) error { return m.moveClass(name, "") }

func (m *Model) moveClass(from, to string) error {
	return m.write(func(l *learner) error {
		names := l.own.Classes.Names()
		from = store.Spell(names, from)
		if l.own.Classes.Named(from).Documents == 0 {
			return fmt.Errorf("the model has no class %q: its classes are %s", from, strings.Join(names, ", "))
		}
		if to != "" {
			to = store.Spell(slices.DeleteFunc(l.Classes.Names(), func(name string) bool { return name == from }), to)
		}
		return l.refit(edit{renamed: map[string]string{from: to}}, new(Report))
	})
}

// Configure applies the settings in changes that are not zero, as
// Settings.Amend does. Its report counts what a lower size cap dropped. After a
// higher one, batches may bring back what was dropped before.
func (m *Model) Configure(changes Settings) (report Report, err error) {
	err = m.write(func(l *learner) error {
		before := settingsOf(l.own.Settings)
		after, err := before.Amend(changes)
		if err != nil || after == before {
			return err
		}
		amended := l.own.Clone()
		amended.Settings = after.stored()
		tombstones := amended.Tombstones()
		if after.MaxSize > before.MaxSize {
			tombstones, amended.FairFrom = store.Tombstones{}, 0
		}
		amended = amended.Compacted(tombstones)
		if after.Smoothing == before.Smoothing && amended.Fits() {
			l.model.Install(amended)
			return nil
		}
		l.use(amended, l.base)
		return l.refit(edit{}, &report)
	})
	return report, err
}
