package store

import (
	"cmp"
	"slices"
	"strings"
)

// A Head is everything about a model that is small.
type Head struct {
	Settings Settings
	Method   Method
	Summary
	Exported bool // it has counts but no documents, and cannot learn
}

// Settings has the fields of classifier.Settings.
type Settings struct {
	Kind, Method, Language                string
	Smoothing                             float64
	SpamCutoff, HamCutoff, MinProbability float64
	MaxSize                               int64
	TextColumns                           string
}

// Textbook is the Settings.Method that counts every occurrence as 1.
const Textbook = "textbook"

// A Method holds the constants that score and learn. A model carries its own,
// so that its counts keep their meaning when the defaults change.
type Method struct {
	Unit      float64 // the stored count that stands for 1
	Smoothing float64 // unless the Settings have one
	Zones     [Zones]ZoneMethod
	Slack     float64 // by how much the power of a zone's length falls short of 1
	Unknown   float64 // how much an unknown feature counts towards a zone's length
	Other     float64 // and how much a feature of the other zone does
	Share     float64 // weight in a score of the log of a class's share of weights
	Uneven    float64 // the power of its share that a uniform prior leaves each of over two classes

	HeaderWeight float64 // of the header's evidence in a score
	HeaderBound  float64 // the most log odds that it can give, before Sharpness; 0 for no bound

	ViewMargin float64 // the log odds that a part of a message gives up against the whole

	TraitWeight float64 // how many features a trait of the header counts as

	SenderCredit float64 // the log odds of spam that a known sender is spared

	// Learning.
	Noise     float64 // the share of a batch's labels that are taken to be wrong
	Joint     float64 // how much of the other zone's evidence a zone learns against
	Growth    float64 // how fast learning turns from counting to discriminating
	Length    float64 // the power of its length by which a document's weight falls
	Margin    float64 // taken off the score of a document's class, so that a narrow win surprises
	Decay     float64 // the share of their weight that the last documents of a refit lose
	Rivals    int     // classes that one document counts against
	Balanced  bool    // they share all of its weight, and not just their part
	Sharpness float64 // before there is data to fit it
	Outliers  float64 // the share of labels that calibration disregards
	Shifts    bool    // calibration also fits a Shift, since Share is not quite the prior
}

// A ZoneMethod scales a zone's sum by Gain/(length+Offset)^(1-Slack), and multiplies its
// smoothing.
type ZoneMethod struct{ Gain, Offset, Smoothing float64 }

// A Summary sums up a model's counts and documents.
type Summary struct {
	Classes Classes
	Columns [Zones][]Column // as many as the table has
	Extent  Extent

	Reading     int    // the version of the reading whose kinds of feature are counted
	RecordsSize int    // bytes that the documents take
	Sequence    uint64 // of the latest document
	Refitted    uint64 // Sequence at the latest refit
	Pending     int    // documents added, changed or removed since then

	// Dropped counts the documents that the size cap has forgotten. It has
	// picked none for being easy whose identity's Prefix is FairFrom or more.
	Dropped  int
	FairFrom uint64

	// Pruned reports that the table lacks some counts of the documents up to Refitted.
	// The columns' totals and the vocabulary still include them.
	Pruned bool

	// Scores are multiplied by Sharpness, and with two classes Shift is added
	// to the second's.
	Sharpness, Shift float64

	// Caution is taken off the log odds of spam, for ham unlike any learned.
	Caution float64
}

// A Class is one of a model's classes.
type Class struct {
	Name      string
	Documents int
	AtRefit   int // Documents at the latest refit
	Corrected int // of Documents, those that were learned alone
	Missed    int // of those, the ones that were short of their cutoff
}

// Classes are in order of name.
type Classes []Class

// Find returns the index that a class has, or would have.
func (cs Classes) Find(name string) (index int, found bool) {
	return slices.BinarySearchFunc(cs, name, func(c Class, name string) int { return strings.Compare(c.Name, name) })
}

// Named returns the zero Class if there is none of that name.
func (cs Classes) Named(name string) Class {
	if i, ok := cs.Find(name); ok {
		return cs[i]
	}
	return Class{}
}

// Names returns the names, in a new slice.
func (cs Classes) Names() []string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.Name
	}
	return names
}

// Documents returns the number of documents in all.
func (cs Classes) Documents() (n int) {
	for _, c := range cs {
		n += c.Documents
	}
	return n
}

// A Column sums up one column of a zone.
type Column struct {
	Total  int64 // of its counts
	Weight int64 // of the weights that documents added to it
}

// An Extent tells how much of the table is filled, and how many notes there are.
type Extent struct {
	Vocabulary [Zones]int // rows that are not empty
	Cells      int
	Notes      int
}

// IsTextbook reports whether the model counts by the textbook method.
func (h *Head) IsTextbook() bool { return h.Settings.Method == Textbook }

// Smoothing returns the smoothing in use.
func (h *Head) Smoothing() float64 { return cmp.Or(h.Settings.Smoothing, h.Method.Smoothing) }

// Alpha returns what is added to each stored count of a zone.
func (h *Head) Alpha(zone int) float64 {
	return h.Smoothing() * h.Method.Zones[zone].Smoothing * h.Method.Unit
}

// Width returns the number of columns. With two classes, the column against one
// is the column for the other.
func (h *Head) Width() int {
	if h.IsTextbook() || len(h.Classes) <= 2 {
		return len(h.Classes)
	}
	return 2 * len(h.Classes)
}

// clone returns a copy that shares no memory with h.
func (h Head) clone() Head {
	h.Classes = slices.Clone(h.Classes)
	for zone := range h.Columns {
		h.Columns[zone] = slices.Clone(h.Columns[zone])
	}
	return h
}
