package classifier

import "github.com/chaff/chaff/internal/store"

// methodFor returns the constants that a model gets when it is created, and when
// it refits documents that this release has read. docs/method.md explains each,
// and the measurements that chose it.
func methodFor(s Settings) store.Method {
	type zones = [store.Zones]store.ZoneMethod
	m := store.Method{Unit: 256, HeaderWeight: 0.6, HeaderBound: 2.3, TraitWeight: 10, ViewMargin: 1.5, SenderCredit: 4.6}
	switch {
	case s.Method == Textbook:
		m.Unit, m.Sharpness = 1, 1
		m.Zones = zones{{Gain: 1, Offset: 1, Smoothing: 1}, {Gain: 1, Offset: 1, Smoothing: 1}}
	case s.Kind == Text:
		m.Zones = zones{{Gain: 16.5, Offset: 25, Smoothing: 1}, {Gain: 16.5, Offset: 25, Smoothing: 1}}
		m.Share, m.Growth, m.Length = 0.8, 0.35, 1.0/3
		m.Sharpness, m.Outliers = 1.5, 0.02
	default:
		m.Zones = zones{store.Body: {Gain: 9, Offset: 35, Smoothing: 1.3}, store.Header: {Gain: 16, Offset: 240, Smoothing: 0.2}}
		m.Unknown, m.Share, m.Growth, m.Length = 1, 0.2, 0.17, 0.5
		m.Noise, m.Joint = 0.18, 0.4
		m.Sharpness, m.Outliers, m.Shifts = 1.8, 0.25, true
	}
	return m
}

func defaultSmoothing(s Settings) float64 {
	switch {
	case s.Method == Textbook:
		return 1
	case s.Kind == Text:
		return 0.9
	}
	return 0.09
}
