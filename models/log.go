package models

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/internal/stored"
)

// maxWeighted bounds the bytes of features in a log that have to be added to
// the counts on opening, which costs far more than checking them.
const maxWeighted = 48 << 10

// A log record is a msgpack array of fixed shape: a 32-bit check of the rest
// of this prefix, the 64-bit checksum of the payload, and the payload as a bin.
// The first is what tells a damaged length from a record that was cut short.
const prefixSize = 20

func recordPrefix(sum uint64, size uint32) []byte {
	b := []byte{msgpcode.FixedArrayLow | 3, msgpcode.Uint32, 0, 0, 0, 0, msgpcode.Uint64}
	b = append(binary.BigEndian.AppendUint64(b, sum), msgpcode.Bin32)
	b = binary.BigEndian.AppendUint32(b, size)
	binary.BigEndian.PutUint32(b[2:], uint32(xxhash.Sum64(b[6:])))
	return b
}

// passPayload passes the changes of one update, which stand or fall together.
func passPayload(c *codec, s *stamp, changes *[]stored.Change) {
	c.fields(2)
	s.pass(c.key("stamp"))
	c.key("changes").list(len(*changes), math.MaxInt, func(n int) { *changes = make([]stored.Change, n) }, func(i int) {
		c.fields(3)
		passRecord(c.key("removed"), &(*changes)[i].Removed)
		passRecord(c.key("added"), &(*changes)[i].Added)
		passExtent(c.key("extent"), &(*changes)[i].Extent)
	})
}

func passRecord(c *codec, r **ledger.Record) {
	var b []byte
	if *r != nil {
		b = (*r).Append(nil)
	}
	if c.bytes(&b); c.dec != nil && b != nil {
		*r = new(ledger.Decode(b))
	}
}

func encodeRecord(s stamp, changes []stored.Change) ([]byte, error) {
	c := newEncoder()
	passPayload(c, &s, &changes)
	return frame(c.passed()), c.err
}

func frame(payload []byte) []byte {
	return append(recordPrefix(xxhash.Sum64(payload), uint32(len(payload))), payload...)
}

// readLog reads the records in b. It drops an incomplete last one: a prefix
// of a record, or the zeros that some file systems leave after a power cut.
func (v *version) readLog(b []byte) error {
	v.logSize = len(b)
	for len(b) > 0 {
		if len(b) < prefixSize || b[0] == 0 && len(bytes.TrimLeft(b, "\x00")) == 0 {
			v.torn = true
			return nil
		}
		sum, size := binary.BigEndian.Uint64(b[7:]), binary.BigEndian.Uint32(b[16:])
		if !bytes.Equal(b[:prefixSize], recordPrefix(sum, size)) {
			return fmt.Errorf("%w: a record in its log has a bad prefix", classifier.ErrDamaged)
		}
		if b = b[prefixSize:]; int64(size) > int64(len(b)) {
			v.torn = true
			return nil
		}
		if xxhash.Sum64(b[:size]) != sum {
			return fmt.Errorf("%w: a record in its log fails its checksum", classifier.ErrDamaged)
		}
		var changes []stored.Change
		c := newDecoder(b[:size])
		if passPayload(c, &v.stamp, &changes); c.err != nil {
			return fmt.Errorf("%w: a record in its log is malformed", classifier.ErrDamaged)
		}
		v.log, b = append(v.log, changes...), b[size:]
	}
	return nil
}

// tooLong reports whether a log of this size should be compacted.
func tooLong(log []stored.Change, size int, settings stored.Settings) bool {
	weighted := 0
	for _, c := range log {
		weighted += c.Weighted()
	}
	return int64(size) > stored.LogLimit(settings.MaxSize) || weighted > maxWeighted
}
