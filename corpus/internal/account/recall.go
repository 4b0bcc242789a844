package account

import (
	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// Prepare does on another core what a look is going to need of the entries that the
// journal has now, while the account is being listed. Recall must follow it.
func (j *Journal) Prepare(model *classifier.Model) {
	known := j.entries
	j.ahead.Go(func() {
		j.indexing.Do(j.index)
		j.recalled, j.failure = len(known), recall(model, known)
	})
}

// Recall gives each entry its Memory from the model, which is nil if there is none.
func (j *Journal) Recall(model *classifier.Model) error {
	j.ahead.Wait()
	if j.failure != nil {
		return j.failure
	}
	return recall(model, j.entries[j.recalled:])
}

func recall(model *classifier.Model, entries []*Entry) error {
	if model == nil {
		return nil
	}
	ids := make([]tokenize.Identity, len(entries))
	for i, e := range entries {
		ids[i] = e.Identity
	}
	memories, err := model.RecallAll(ids...)
	for i, e := range entries {
		e.Memory = memories[i]
	}
	return err
}
