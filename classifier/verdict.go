package classifier

import (
	"cmp"
	"math"

	"github.com/chaff/chaff/internal/store"
)

// The classes of a spam filter, and the verdict that no class may be named.
const (
	Ham    = store.Ham
	Spam   = store.Spam
	Unsure = store.Unsure
)

// How many documents a model needs before it gives verdicts.
const (
	minEach     = 5   // in each of two classes
	minEachMail = 10  // of ham and of spam
	ampleHam    = 100 // with this much ham, one spam is enough to catch its like
)

// The reasons for Unsure.
const (
	reasonEmpty     = "the model has learned nothing yet"
	reasonOneClass  = "the model has learned only one class"
	reasonLittle    = "the model has learned too little: it needs 5 documents in each of two classes"
	reasonLittleHam = "the model has learned too little: it needs 10 ham and 10 spam"
	reasonUnknown   = "the model knows almost nothing in this document"
	reasonUnlike    = "it may be ham of a kind that the model has not learned"
	reasonBetween   = "the probability of spam is between the cutoffs"
	reasonLow       = "no class is probable enough"
)

// Verdict returns Label, or Unsure. For a message with the GTUBE test string it
// is Spam, whatever the model says.
func (r Result) Verdict() string {
	switch {
	case r.test:
		return Spam
	case r.Reason() != "":
		return Unsure
	}
	return r.Label
}

// Reason says why the verdict is Unsure, or that it is due to the test string,
// and is otherwise empty.
func (r Result) Reason() string {
	switch {
	case r.test:
		return "it holds the GTUBE test string"
	case len(r.classes) == 0:
		return reasonEmpty
	case r.doubt != "":
		return r.doubt
	}
	switch logOdds := r.LogOdds(); {
	case logOdds >= r.threshold:
		return ""
	case r.Label == Spam && logOdds >= r.threshold-r.caution:
		return reasonUnlike
	case r.hasCutoff:
		return reasonBetween
	}
	return reasonLow
}

// WithMinProbability returns the result with p in place of the model's
// MinProbability. The cutoffs of ham and spam stay, and those must reach p as well.
func (r Result) WithMinProbability(p float64) Result {
	if !r.hasCutoff {
		r.threshold = logit(p)
	} else if r.LogOdds() < logit(p) && r.Reason() == "" {
		r.doubt = reasonLow
	}
	return r
}

// SpamMargin returns by how much the log odds of spam exceed those that the
// verdict Spam needs, or minus infinity if the model cannot compare spam with
// anything, or infinity for the test string. The verdict may be Unsure for other reasons.
func (r Result) SpamMargin() float64 {
	if r.test {
		return math.Inf(1)
	}
	for i, name := range r.classes {
		if name == Spam && len(r.classes) > 1 {
			return r.logOddsAt(i) - r.spamAt
		}
	}
	return math.Inf(-1)
}

// setVerdict fills in all that Reason needs, short of the normaliser.
func (s *scorer) setVerdict(r *Result, e *evidence) {
	classes, settings := s.Classes, &s.Settings
	spam := classes.Named(Spam).Documents
	others := s.documents - spam
	r.spamAt = logit(settings.SpamCutoff)
	switch {
	case r.Label == Spam:
		r.threshold, r.hasCutoff = r.spamAt, true
	case r.Label == Ham && len(classes) == 2 && spam > 0:
		r.threshold, r.hasCutoff = -logit(settings.HamCutoff), true
	default:
		r.threshold = logit(s.minProbability())
	}

	r.doubt = unready(classes)
	if r.doubt != reasonOneClass && r.Label == Spam && others >= ampleHam {
		r.doubt = ""
	}
	known, features := e[store.Body].known, e[store.Body].features
	if r.doubt == "" && tooFewKnown(known, features, settings.Kind == string(Text)) {
		r.doubt = reasonUnknown
	}
	if r.Label == Spam && r.trust >= rescued {
		r.doubt = r.trust.String()
	}
}

// minProbability returns the probability that a class with no cutoff needs.
func (c *counts) minProbability() float64 {
	if len(c.Classes) == 2 {
		return cmp.Or(c.Settings.MinProbability, defaultMinOfTwo)
	}
	return cmp.Or(c.Settings.MinProbability, defaultMinProbability)
}

// tooFewKnown reports whether the model knows too little of a body to judge it:
// a few features and under half, or some more and under a twentieth. Of a text that
// is a fifth, since one word and the punctuation around it make five features.
func tooFewKnown(known, features float64, isText bool) bool {
	const few, some = 3, 10
	const mailParts, textParts = 20.0, 5.0
	parts := mailParts
	if isText {
		parts = textParts
	}
	return known == 0 || known < few && 2*known < features || known < some && parts*known < features
}

// unready says why a model cannot give verdicts yet, if it cannot.
func unready(classes store.Classes) string {
	some, enough := 0, 0
	for _, c := range classes {
		some += min(1, c.Documents)
		enough += min(1, c.Documents/minEach)
	}
	spam := classes.Named(Spam).Documents
	switch {
	case some == 0:
		return reasonEmpty
	case some == 1:
		return reasonOneClass
	case some == 2 && spam > 0 && min(spam, classes.Documents()-spam) < minEachMail:
		return reasonLittleHam
	case enough < 2:
		return reasonLittle
	}
	return ""
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }
