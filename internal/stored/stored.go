// Package stored is what package classifier hands to package models to keep,
// and gets back: an image of a model, and the changes made since.
package stored

import (
	"slices"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/tokenize"
)

// An Image is a whole model at one moment. It is never changed.
type Image struct {
	Settings Settings
	Summary  Summary
	Table    counts.Table
	Ledger   ledger.Ledger
	Exported bool // it has counts but no ledger, and cannot learn
}

// Settings has the fields of classifier.Settings.
type Settings struct {
	Kind                                  tokenize.Kind
	Method, Language                      string
	Smoothing                             float64
	SpamCutoff, HamCutoff, MinProbability float64
	MaxSize                               int64
}

// A Summary is everything about a model's counts that is small.
type Summary struct {
	Classes []Class                  // in order of name
	Columns [tokenize.Zones][]Column // as many as the table has
	Extent  Extent

	LedgerSize int    // bytes that the records take
	Sequence   uint64 // of the latest document
	Refitted   uint64 // Sequence at the latest refit
	Dropped    int    // documents that the size cap has forgotten

	// Scores are multiplied by Sharpness, and with two classes Shift is added
	// to the second's.
	Sharpness, Shift float64
}

// A Class is one of a model's classes.
type Class struct {
	Name      string
	Documents int
	AtRefit   int // Documents at the latest refit
	Corrected int // of Documents, those that were learned alone
	Missed    int // of those, the ones that were short of their cutoff
}

// A Column sums up one column of a zone.
type Column struct {
	Total  int64 // of its counts
	Weight int64 // of the weights that documents added to it
}

// An Extent tells how much of the table is filled.
type Extent struct {
	Vocabulary [tokenize.Zones]int // rows that are not empty
	Cells      int
}

// Clone returns a copy that shares no memory with s.
func (s Summary) Clone() Summary {
	s.Classes = slices.Clone(s.Classes)
	for zone := range s.Columns {
		s.Columns[zone] = slices.Clone(s.Columns[zone])
	}
	return s
}

// A Change removes a document, adds one, or replaces one. It carries all that
// is needed to apply it without reading the image.
type Change struct {
	Removed, Added *ledger.Record
	Extent         Extent // afterwards
}

// Weighted returns the bytes of features whose counts the change alters.
func (c Change) Weighted() (size int) {
	for _, r := range [...]*ledger.Record{c.Removed, c.Added} {
		if r != nil && r.Weighs() {
			size += len(r.Packed)
		}
	}
	return size
}

// LogLimit returns how many bytes of changes may follow an image in a file
// that has the given size cap. It bounds the time that opening takes.
func LogLimit(maxSize int64) int64 { return min(256<<10, maxSize/16) }
