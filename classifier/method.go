package classifier

import (
	"cmp"
	"math"

	"github.com/chaff/chaff/internal/store"
)

// textSmoothing is the smoothing of text until there is evidence for another.
const textSmoothing = 2.5

const mailSmoothing = 0.09

// methodFor returns the constants that a model gets when it is created, and when
// it refits documents that this release has read. docs/method.md explains each.
func methodFor(s Settings) store.Method {
	type zones = [store.Zones]store.ZoneMethod
	m := store.Method{Unit: 256, HeaderWeight: 0.6, HeaderBound: 2.3, TraitWeight: 10, ViewMargin: 1.5, SenderCredit: 4.6, Rivals: 4}
	switch {
	case s.Method == Textbook:
		m.Unit, m.Sharpness = 1, 1
		m.Zones = zones{{Gain: 1, Offset: 1, Smoothing: 1}, {Gain: 1, Offset: 1, Smoothing: 1}}
	case s.Kind == Text:
		return textMethod(cmp.Or(s.Smoothing, textSmoothing))
	default:
		m.Zones = zones{store.Body: {Gain: 9, Offset: 35, Smoothing: 1.3}, store.Header: {Gain: 16, Offset: 240, Smoothing: 0.2}}
		m.Unknown, m.Share, m.Growth, m.Length = 1, 0.2, 0.17, 0.5
		m.Noise, m.Joint = 0.18, 0.4
		m.Sharpness, m.Outliers, m.Shifts = 1.8, 0.25, true
	}
	return m
}

// textMethod returns the constants for text. More smoothing makes each feature say
// less, and the gain makes up for part of that. The header's zone has the grams.
func textMethod(smoothing float64) store.Method {
	gain := 15 * math.Pow(smoothing/textSmoothing, 0.6)
	m := store.Method{Unit: 256, Smoothing: smoothing, HeaderWeight: 1, TraitWeight: 1, ViewMargin: 1.5}
	m.Zones[store.Body] = store.ZoneMethod{Gain: gain, Offset: 45, Smoothing: 1}
	m.Zones[store.Header] = store.ZoneMethod{Gain: 0.65 * gain, Offset: 45, Smoothing: 3.5}
	m.Unknown, m.Other, m.Slack = 1, 1, 0.25
	m.Share, m.Uneven = 1, 0.5
	m.Joint, m.Growth, m.Length, m.Margin, m.Decay = 0.85, 0.2, 0.25, 0.6, 0.7
	m.Rivals, m.Balanced = 5, true
	m.Sharpness, m.Outliers, m.Shifts = 1, 0.02, true
	return m
}

// defaultSmoothing returns 0 where each refit chooses it.
func defaultSmoothing(s Settings) float64 {
	switch {
	case s.Method == Textbook:
		return 1
	case s.Kind == Text:
		return 0
	}
	return mailSmoothing
}
