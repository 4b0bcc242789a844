package classifier

import "github.com/chaff/chaff/tokenize"

// Info describes a model.
type Info struct {
	Settings  Settings       // with the defaults filled in
	Documents map[string]int // remembered in each class, not counting a base's
	Features  int
	Dropped   int    // documents that the size cap has ever forgotten
	Exported  bool   // it has counts only
	NotReady  string // why it gives no verdicts yet; empty once it does
}

// Info describes the model.
func (m *Model) Info() Info {
	w := m.worker()
	defer m.workers.Put(w)
	var info Info
	_ = m.read(func(own, base *state) error { // touches no stored bytes, so cannot fail
		w.scorer.aim(own, base)
		vocabulary := own.summary.Extent.Vocabulary
		info = Info{
			Settings: own.settings, Documents: map[string]int{}, Features: vocabulary[tokenize.Body] + vocabulary[tokenize.Header],
			Dropped: own.summary.Dropped, Exported: own.image.Exported, NotReady: unready(w.scorer.summary.Classes),
		}
		for _, c := range own.summary.Classes {
			if c.Documents > 0 {
				info.Documents[c.Name] = c.Documents
			}
		}
		return nil
	})
	return info
}
