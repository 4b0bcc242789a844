package store

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// logLimit returns how many bytes of log may follow an image. It bounds the time
// that opening takes.
func logLimit(s Settings) int64 { return min(256<<10, s.MaxSize/16) }

// maxWeighted bounds the bytes of features in a log that have to be added to
// the counts on opening, which costs far more than checking them.
const maxWeighted = 48 << 10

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

func recordPrefix(sum uint64, size uint32) []byte {
	b := []byte{msgpcode.FixedArrayLow | 3, msgpcode.Uint32, 0, 0, 0, 0, msgpcode.Uint64}
	b = append(binary.BigEndian.AppendUint64(b, sum), msgpcode.Bin32)
	b = binary.BigEndian.AppendUint32(b, size)
	binary.BigEndian.PutUint32(b[2:], uint32(xxhash.Sum64(b[6:])))
	return b
}

func frame(payload []byte) []byte {
	return append(recordPrefix(xxhash.Sum64(payload), uint32(len(payload))), payload...)
}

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
		*r = new(decodeRecord(b))
	}
}

// saved describes the bytes that a model was read from.
type saved struct {
	image            *image
	changes, logSize int
	position         Position
	appendable       bool // they are in this format, and end in a whole record
}

// readLog applies the records in b. It drops an incomplete last one: a prefix
// of a record, or the zeros that some file systems leave after a power cut.
func (m *Model) readLog(b []byte) {
	var log []change
	m.saved.logSize = len(b)
	for len(b) >= prefixSize && len(bytes.TrimLeft(b, "\x00")) > 0 {
		sum, size := binary.BigEndian.Uint64(b[7:]), binary.BigEndian.Uint32(b[16:])
		if !bytes.Equal(b[:prefixSize], recordPrefix(sum, size)) {
			Fail("a record in its log has a bad prefix")
		}
		if int64(size) > int64(len(b)-prefixSize) {
			break
		}
		payload := b[prefixSize:][:size]
		if xxhash.Sum64(payload) != sum {
			Fail("a record in its log fails its checksum")
		}
		var changes []change
		c := newDecoder(payload)
		passPayload(c, &m.Status, &changes)
		if c.err != nil {
			Fail("a record in its log is malformed")
		}
		log, b = append(log, changes...), b[prefixSize+len(payload):]
	}
	m.saved.changes, m.saved.position, m.saved.appendable = len(log), m.Position, len(b) == 0 && m.Format == Version

	s := m.state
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
func (m *Model) Appendix() []byte {
	s := m.state
	if s.image != m.saved.image || !m.saved.appendable || weightedSize(s.log) > maxWeighted {
		return nil
	}
	c := newEncoder()
	passPayload(c, &m.Status, new(s.log[m.saved.changes:]))
	record := frame(c.passed())
	if c.err != nil || int64(m.saved.logSize+len(record)) > logLimit(s.Settings) {
		return nil
	}
	return record
}
