package classifier

import (
	"bytes"
	"slices"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/internal/stored"
	"github.com/chaff/chaff/tokenize"
)

// A state is a model's documents and the sum of their weights: an image, which
// never changes, and what has happened since.
type state struct {
	settings Settings // with defaults filled in
	method   method
	image    *stored.Image

	summary stored.Summary
	changes *counts.Map // to image.Table; nil if there are none
	log     []stored.Change
	recent  map[tokenize.Identity]*ledger.Record // nil for one that was removed
}

func newState(image *stored.Image) *state {
	settings := Settings(image.Settings)
	return &state{settings: settings, method: methodFor(settings), image: image, summary: image.Summary.Clone()}
}

// emptyImage returns the image of a model that knows the classes but no documents.
func emptyImage(settings Settings, classes []string) *stored.Image {
	m := methodFor(settings)
	image := &stored.Image{
		Settings: stored.Settings(settings),
		Summary:  stored.Summary{Sharpness: m.sharp},
		Table:    counts.Build(m.columns(len(classes))),
	}
	for _, name := range classes {
		image.Summary.Classes = append(image.Summary.Classes, stored.Class{Name: name})
	}
	for zone := range image.Summary.Columns {
		image.Summary.Columns[zone] = make([]stored.Column, m.columns(len(classes)))
	}
	return image
}

func (st *state) columns() int { return len(st.summary.Columns[tokenize.Body]) }

// find returns the record of a document, or nil.
func (st *state) find(id tokenize.Identity) *ledger.Record {
	if r, ok := st.recent[id]; ok {
		return r
	}
	if r, ok := st.image.Ledger.Find(id); ok {
		return &r
	}
	return nil
}

// records returns all records, in order of identity.
func (st *state) records() []ledger.Record {
	all := make([]ledger.Record, 0, st.image.Ledger.Records+len(st.recent))
	for i := range st.image.Ledger.Records {
		r := st.image.Ledger.At(i)
		if _, replaced := st.recent[r.Identity]; !replaced {
			all = append(all, r)
		}
	}
	for _, r := range st.recent {
		if r != nil {
			all = append(all, *r)
		}
	}
	if len(st.recent) > 0 {
		slices.SortFunc(all, func(a, b ledger.Record) int { return bytes.Compare(a.Identity[:], b.Identity[:]) })
	}
	return all
}

func (st *state) class(r *ledger.Record) *stored.Class {
	if int(r.Class) >= len(st.summary.Classes) {
		sealed.Fail("a document belongs to no class")
	}
	return &st.summary.Classes[r.Class]
}

// add adds weights to the rows of a zone's features, or with a sign of -1
// takes them away. The extent stays right only if the image's table is empty:
// otherwise see measured.
func (st *state) add(zone tokenize.Zone, features []tokenize.Feature, weights []counts.Cell, sign int32) {
	if len(weights) == 0 {
		return
	}
	for _, w := range weights {
		if w.Column() >= st.columns() {
			sealed.Fail("a document's weight belongs to no class")
		}
		column, weight := &st.summary.Columns[zone][w.Column()], int64(sign*w.Count())
		column.Weight += weight
		column.Total += weight * int64(len(features))
	}
	if st.changes == nil {
		st.changes = counts.NewMap(st.columns(), len(features))
	}
	st.summary.Extent.Vocabulary[zone] += st.changes.Add(features, weights, sign)
	st.summary.Extent.Cells = st.changes.Cells()
}

// count adds a document to its class's numbers, or takes it away.
func (st *state) count(r *ledger.Record, sign int) {
	c := st.class(r)
	c.Documents += sign
	if r.Corrections > 0 {
		c.Corrected += sign
	}
	if r.Missed {
		c.Missed += sign
	}
}

// addRecord adds or takes away a document with all its weights. It unpacks
// the features into buf only if it needs them.
func (st *state) addRecord(r *ledger.Record, buf *tokenize.Features, sign int32) {
	st.count(r, int(sign))
	if !r.Weighs() {
		return
	}
	unpack(r.Packed, buf)
	for zone := range tokenize.Zones {
		st.add(zone, buf[zone], r.Weights[zone], sign)
	}
}

// note records a change whose weights have been applied.
func (st *state) note(c stored.Change) {
	if st.recent == nil {
		st.recent = map[tokenize.Identity]*ledger.Record{}
	}
	if c.Removed != nil {
		st.recent[c.Removed.Identity] = nil
		st.summary.LedgerSize -= c.Removed.Size()
	}
	if c.Added != nil {
		st.recent[c.Added.Identity] = c.Added
		st.summary.LedgerSize += c.Added.Size()
		st.summary.Sequence = max(st.summary.Sequence, c.Added.Sequence)
	}
	st.summary.Extent, st.log = c.Extent, append(st.log, c)
}

// compacted returns an image of the state as it is.
func (st *state) compacted() *stored.Image {
	image := *st.image
	image.Settings, image.Summary = stored.Settings(st.settings), st.summary.Clone()
	if st.changes != nil {
		image.Table = counts.Build(st.columns(), &st.image.Table, st.changes)
	}
	if len(st.log) > 0 {
		records := st.records()
		image.Ledger = ledger.Build(len(records), st.summary.LedgerSize, func(i int) *ledger.Record { return &records[i] })
	}
	return &image
}

func unpack(packed []byte, into *tokenize.Features) {
	if into.Unpack(packed) != nil {
		sealed.Fail("a document's features are malformed")
	}
}
