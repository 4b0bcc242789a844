package classifier

import (
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// Info describes a model.
type Info struct {
	Settings  Settings       // with the defaults filled in
	Documents map[string]int // remembered in each class, not counting a base's
	Features  int
	Dropped   int    // documents that the size cap has ever forgotten
	Pending   int    // changes to documents that wait for a refit
	Exported  bool   // it has counts only
	NotReady  string // why it gives no verdicts yet; empty once it does

	// Smoothing and MinProbability are those in use, whether or not Settings has them.
	Smoothing, MinProbability float64

	// Caution is the most that is taken off the log odds of spam, to allow for ham
	// unlike any that the model has learned. NarrowHam reports that it is much.
	Caution   float64
	NarrowHam bool

	// Outdated reports that an earlier release read its documents, so that it
	// would gain from being trained on them again.
	Outdated bool
}

// Info describes the model.
func (m *Model) Info() (info Info) {
	w := m.borrow()
	defer m.giveBack(w)
	_ = m.read(w, func(s *scorer) error { // touches no stored bytes, so cannot fail
		own := s.own
		info = Info{
			Settings: settingsOf(own.Settings), Documents: map[string]int{},
			Features: own.Extent.Vocabulary[store.Body] + own.Extent.Vocabulary[store.Header],
			Dropped:  own.Dropped, Pending: own.Pending, Exported: own.Exported, NotReady: unready(s.Classes), Outdated: own.Reading < tokenize.Version,
			Smoothing: s.Smoothing(), MinProbability: s.minProbability(),
			Caution: s.caution(), NarrowHam: s.caution() >= narrowCaution,
		}
		for _, c := range own.Classes {
			if c.Documents > 0 {
				info.Documents[c.Name] = c.Documents
			}
		}
		return nil
	})
	return info
}
