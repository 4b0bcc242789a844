package classifier

import (
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// A later reading may drop a kind of header feature. If only one class is read again,
// as when the spam has been deleted, that kind would then stand for the other. Features
// are hashes, so the kind is known only by what the documents that are renewed lose.

// dropObsolete takes those features out of the documents that keep their old reading.
func (t *training) dropObsolete() {
	obsolete := map[store.Feature]bool{}
	var renewed []*member
	for _, m := range t.edit.added {
		if old := t.own.Find(m.Identity); old != nil && old.Reading < m.Reading {
			renewed = append(renewed, m)
			for _, f := range t.load(old.Packed).Features[store.Header] {
				obsolete[f] = true
			}
		}
	}
	for _, m := range renewed {
		for _, f := range t.load(t.packed(m)).Features[store.Header] {
			delete(obsolete, f)
		}
	}
	if len(obsolete) == 0 {
		return
	}
	for _, r := range t.own.Records() {
		if r.Reading < renewed[0].Reading && t.edit.removed[r.Identity] == nil {
			reading := t.load(r.Packed)
			reading.Features[store.Header] = slices.DeleteFunc(reading.Features[store.Header], func(f store.Feature) bool { return obsolete[f] })
			kept := member{Record: r, label: t.own.Class(&r).Name}
			kept.Packed = reading.Pack()
			t.edit.put(&kept, &r)
		}
	}
}
