package store

import (
	"bytes"
	"maps"
	"math"
	"slices"
)

// A log has to be replayed at each opening, so it must be short. But folding it into
// the image rewrites the file, which takes a second if that is large. A checkpoint
// lies between the two. It is an image of all that has changed since the file's own,
// is read in place like that, and stands for the whole log before it.

// checkpointed returns the image of the state's changes since its own image.
func (s *State) checkpointed() image {
	changed := s.changedRecords()
	ids := slices.SortedFunc(maps.Keys(changed), CompareIdentities)
	record := func(i int) *Record {
		if r := changed[ids[i]]; r != nil {
			return r
		}
		return &Record{Identity: ids[i]} // see isRemoval
	}
	return image{
		table:  buildTable(s.Width(), math.MaxInt, s.matrices()[1:]...),
		ledger: buildLedger(len(ids), 0, record, sortedNotes(s.changedNotes()), nil),
	}
}

// isRemoval reports whether a checkpoint's record stands for its document's absence.
func (r *Record) isRemoval() bool { return len(r.Packed) == 0 }

// changedRecords returns the records that differ from the image's, and nil for
// those that have been removed.
func (s *State) changedRecords() map[Identity]*Record {
	changed := make(map[Identity]*Record, s.checkpoint.ledger.records+len(s.recent))
	for i := range s.checkpoint.ledger.records {
		r := s.checkpoint.ledger.at(i)
		changed[r.Identity] = &r
		if r.isRemoval() {
			changed[r.Identity] = nil
		}
	}
	maps.Copy(changed, s.recent)
	return changed
}

// checkpointRecord returns the log record of a checkpoint.
func (m *Model) checkpointRecord() ([]byte, error) {
	h := header{format: formatName, version: Version, Head: m.state.Head, status: m.Status, image: m.state.checkpointed()}
	var b bytes.Buffer
	err := h.write(&b)
	return append(recordPrefix(checkpointSum, uint32(b.Len())), b.Bytes()...), err
}

// resume takes up the state in a checkpoint's payload.
func (m *Model) resume(payload []byte, thorough bool) {
	h, rest, err := readImage(payload, thorough)
	if err != nil || len(rest) > 0 || h.Settings != m.state.Settings || h.Width() != m.state.Width() {
		Fail("a checkpoint in its log is malformed")
	}
	m.state, m.Status = &State{Head: h.Head, image: m.state.image, checkpoint: h.image}, h.status
	if !m.state.plausible() {
		Fail("a checkpoint in its log contradicts itself")
	}
	if thorough {
		h.verify()
	}
}
