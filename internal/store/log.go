package store

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// logRoom returns the bytes that a size cap keeps free for the log.
func logRoom(s Settings) int64 { return min(256<<10, s.MaxSize/16) }

// logDivisor lets a log grow to one part in so many of its image, where the cap allows.
// With 100,000 messages, under one correction in a hundred then rewrites the file.
const logDivisor = 6

// Opening replays the records after the last checkpoint. These bound their bytes, and
// those of the features that have to be added to the counts, which costs far more. They
// keep the classifying of one message within 1.25 times the time that bogofilter takes.
const maxTail, maxWeighted = 64 << 10, 16 << 10

func weightedSize(log []change) (size int) {
	for _, c := range log {
		for _, r := range [...]*Record{c.removed, c.added} {
			if r != nil && r.Weighs() {
				size += len(r.Packed)
			}
		}
	}
	return size
}

const prefixSize = 20

// checkpointSum stands for the checksum of a checkpoint, which holds its own.
const checkpointSum = 0

func recordPrefix(sum uint64, size uint32) []byte {
	b := []byte{msgpcode.FixedArrayLow | 3, msgpcode.Uint32, 0, 0, 0, 0, msgpcode.Uint64}
	b = append(binary.BigEndian.AppendUint64(b, sum), msgpcode.Bin32)
	b = binary.BigEndian.AppendUint32(b, size)
	binary.BigEndian.PutUint32(b[2:], uint32(xxhash.Sum64(b[6:])))
	return b
}

func sumOf(payload []byte) uint64 { return max(checkpointSum+1, xxhash.Sum64(payload)) }

// passPayload passes the changes of one update, which stand or fall together.
func passPayload(c *codec, status *Status, changes *[]change) {
	c.object(func(c *codec) {
		c.nested("stamp", status.pass)
		list(c, "changes", changes, math.MaxInt, func(change *change, c *codec) {
			passRecord(c, "removed", &change.removed)
			passRecord(c, "added", &change.added)
			c.uint("note", (*uint64)(&change.note))
			c.nested("extent", change.extent.pass)
		})
	})
}

func passRecord(c *codec, key string, r **Record) {
	var b []byte
	if *r != nil {
		b = (*r).appendTo(nil)
	}
	c.bytes(key, &b)
	if c.dec != nil && b != nil {
		*r = new(decodeRecord(b, true))
	}
}

// saved describes the bytes that a model was read from.
type saved struct {
	image              *image
	imageSize, logSize int
	changes, tailSize  int // of the log after its last checkpoint
	position           Position
	appendable         bool // they are in this format, and end in a whole record
}

// A logRecord is a payload that has not been checked yet.
type logRecord struct {
	sum     uint64
	payload []byte
}

// splitLog returns the records in b, and what is left of an incomplete last one: a
// prefix of a record, or the zeros that some file systems leave after a power cut.
func splitLog(b []byte) (records []logRecord, torn []byte) {
	for len(b) >= prefixSize && len(bytes.TrimLeft(b, "\x00")) > 0 {
		sum, size := binary.BigEndian.Uint64(b[7:]), binary.BigEndian.Uint32(b[16:])
		if !bytes.Equal(b[:prefixSize], recordPrefix(sum, size)) {
			Fail("a record in its log has a bad prefix")
		}
		if int64(size) > int64(len(b)-prefixSize) {
			break
		}
		records, b = append(records, logRecord{sum, b[prefixSize:][:size]}), b[prefixSize+int(size):]
	}
	return records, b
}

// readLog applies the log in b, from its last checkpoint on unless it is thorough.
func (m *Model) readLog(b []byte, thorough bool) {
	records, torn := splitLog(b)
	first := 0
	for i, r := range records {
		if r.sum == checkpointSum && !thorough {
			first = i
		}
	}
	var log []change
	for _, r := range records[first:] {
		if r.sum == checkpointSum {
			m.resume(r.payload, thorough)
			log, m.saved.tailSize = nil, 0
			continue
		}
		if sumOf(r.payload) != r.sum {
			Fail("a record in its log fails its checksum")
		}
		var changes []change
		c := newDecoder(r.payload)
		passPayload(c, &m.Status, &changes)
		if c.err != nil {
			Fail("a record in its log is malformed")
		}
		log = append(log, changes...)
		m.saved.tailSize += len(r.payload)
	}
	m.saved.changes, m.saved.logSize, m.saved.position = len(log), len(b), m.Position
	m.saved.appendable = len(torn) == 0 && m.Format == Version
	m.state.replayLog(log)
}

func (s *State) replayLog(log []change) {
	if rows := weightedSize(log) / 6; rows > 0 { // four bytes each, and many are shared
		s.changes = newCountMap(s.Width(), rows)
	}
	var buf Reading
	for _, c := range log {
		s.replay(c.removed, &buf, -1)
		s.replay(c.added, &buf, 1)
		s.Extent = c.extent
		if c.note != 0 {
			s.logNote(c.note)
		} else {
			s.Log(c.removed, c.added)
		}
	}
}

// Changed reports whether the model differs from the bytes that it was read
// from. Like Appendix, it is for a model that is not shared.
func (m *Model) Changed() bool {
	return m.state.image != m.saved.image || len(m.state.log) != m.saved.changes || m.Position != m.saved.position
}

// Appendix returns the log record that brings those bytes up to date, or nil if
// the model has to be written anew. Written bytes never change, so a torn log is
// left behind and not repaired.
func (m *Model) Appendix() (record []byte, err error) {
	defer recoverDamage(catchFaults(), &err)
	s, saved := m.state, m.saved
	if s.image != saved.image || !saved.appendable {
		return nil, nil
	}
	s.checkpoint.verify() // so that no change is acknowledged on top of a damaged one
	c := newEncoder()
	passPayload(c, &m.Status, new(s.log[saved.changes:]))
	payload := c.passed()
	record, err = append(recordPrefix(sumOf(payload), uint32(len(payload))), payload...), c.err
	if err == nil && (saved.tailSize+len(payload) > maxTail || weightedSize(s.log) > maxWeighted) {
		record, err = m.checkpointRecord()
	}
	room := max(logRoom(s.Settings), min(int64(saved.imageSize/logDivisor), s.Settings.MaxSize-int64(saved.imageSize)))
	if err != nil || int64(saved.logSize+len(record)) > room {
		return nil, err
	}
	return record, nil
}
