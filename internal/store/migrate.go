package store

import (
	"bytes"
	"math"
)

// Format 1 is format 2 without the method's constants, the version of the
// reading, notes and tombstones. So it is read in place like any other, and its first
// change writes it anew.

// migrate fills in what a head of format 1 leaves unsaid.
func (h *Head) migrate() {
	h.Reading, h.Pending = 1, int(min(h.Sequence-h.Refitted, math.MaxInt32))
	if h.Dropped > 0 {
		h.FairFrom = math.MaxUint32 + 1 // its cap picked among all its documents
	}
	// Until its next refit it has no ham scored, but only the numbers, to be cautious by.
	const slope, ampleSpam = 2, 500 // as that release raised its cutoff
	spam := h.Classes.Named(Spam).Documents
	h.Caution = max(0, slope*math.Log(float64(min(spam, ampleSpam)+1)/float64(h.Classes.Documents()-spam+1)))
	switch {
	case h.IsTextbook():
		h.Method = Method{Unit: 1, Zones: [Zones]ZoneMethod{{1, 1, 1}, {1, 1, 1}}, Sharpness: 1}
	case h.Settings.Kind == "text":
		h.Method = Method{
			Unit: 256, Zones: [Zones]ZoneMethod{{16.5, 25, 1}, {16.5, 25, 1}}, Share: 0.8,
			Growth: 0.35, Length: 1.0 / 3, Sharpness: 1.5, Outliers: 0.02, Smoothing: 0.9,
		}
		if h.Settings.Smoothing == h.Method.Smoothing { // the default, which retraining may replace
			h.Settings.Smoothing = 0
		}
	default:
		h.Method = Method{
			Unit: 256, Zones: [Zones]ZoneMethod{{9, 20, 1}, {8.6, 80, 0.2}}, Unknown: 1, Share: 0.2,
			Noise: 0.25, Joint: 0.45, Growth: 0.17, Length: 0.5, Sharpness: 1.8, Outliers: 0.25, Shifts: true,
		}
	}
	h.Method.HeaderWeight, h.Method.HeaderBound, h.Method.ViewMargin, h.Method.SenderCredit = 0.55, 2.7, 1.5, 4.6
	h.Method.Rivals = 4
}

// ContentSize is how much of an identity a caller's own features leave alone.
const ContentSize = 8

// predates reports whether r is the document id as reading 1 knew it, which left
// the caller's own features out of an identity.
func (r *Record) predates(id Identity) bool {
	return r.Reading == 1 && bytes.Equal(r.Identity[:ContentSize], id[:ContentSize])
}

// MayBePresumed is Presumed, which format 1 did not record of its batches.
func (r *Record) MayBePresumed() bool { return r.Presumed || r.Reading == 1 && r.Corrections == 0 }
