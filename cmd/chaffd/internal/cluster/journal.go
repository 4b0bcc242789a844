package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/chaff/chaff/models"
)

// journalLength is how many entries a journal keeps at least. It keeps twice as
// many at most.
const journalLength = 10_000

// A journal is the latest entries of a history, in order and without their
// features. Each host has one in a file, and a snapshot carries its writer's, so
// that two histories can be compared after the stream has lost one of them.
type journal []entry

// A journalLine is an entry in the file, which has one JSON object on each line.
type journalLine struct {
	ID     string `json:"id"`
	Tag    string `json:"tag"`
	Change []byte `json:"change"`
}

// encode starts each line with its line end, so that one which a crash has cut
// short spoils no other.
func (j journal) encode() (data []byte) {
	for _, e := range j {
		line, _ := json.Marshal(journalLine{e.at.id(), e.at.tag(), e.change}) // it has only strings
		data = append(append(data, '\n'), line...)
	}
	return data
}

// parseJournal lets an entry replace any before it that it does not follow, since
// a host may apply an entry again.
func parseJournal(data []byte) (j journal) {
	for text := range bytes.Lines(data) {
		var line journalLine
		if json.Unmarshal(text, &line) != nil {
			continue
		}
		if at, ok := parsePosition(line.ID, line.Tag); ok && at.sequence > 0 {
			j = append(j.through(at.sequence-1), entry{at, line.Change})
		}
	}
	return j
}

// through leaves out the entries after a sequence.
func (j journal) through(sequence uint64) journal {
	for len(j) > 0 && j[len(j)-1].at.sequence > sequence {
		j = j[:len(j)-1]
	}
	return j
}

// readJournal takes a missing file for an empty one.
func readJournal(path string) (journal, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return parseJournal(data), err
}

func (r replica) journalPath() string { return r.shared() + "." + journalName }

// journal returns the host's history up to a position.
func (r replica) journal(at position) (journal, error) {
	j, err := readJournal(r.journalPath())
	return j.through(at.sequence), err
}

func (r replica) replaceJournal(j journal) error {
	if len(j) == 0 {
		if absent(r.journalPath()) {
			return nil
		}
		return os.Remove(r.journalPath())
	}
	file, err := models.OpenCompanion(r.journalPath())
	if err != nil {
		return err
	}
	return file.Save(j.encode())
}

// record adds a change to the journal. That comes before it is applied, so that
// the models never have one that the journal lacks.
func (r replica) record(at position, c change) error {
	c.digest.Packed = nil
	latest := journal{{at, c.encode()}}
	if at.sequence%journalLength == 0 || absent(r.journalPath()) {
		j, err := readJournal(r.journalPath())
		if err != nil {
			return err
		}
		return r.replaceJournal(slices.Concat(j[max(0, len(j)-journalLength):], latest))
	}
	file, err := os.OpenFile(r.journalPath(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(latest.encode())
	return errors.Join(err, file.Sync(), file.Close())
}
