package account

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/cespare/xxhash/v2"
)

func FuzzDecodeJournal(f *testing.F) {
	j := new(Journal)
	e, _ := j.Entry(Copy{Delivery: 7})
	Policy{}.Record(j, []*Sighting{{Entry: e, Key: 9, Lies: Junked}})
	*e = Entry{e.Copy, Junked, true, true, 1 << 60, -2, 3, Unsure, true, -4, true, true, true, e.Memory, false, Nowhere, nil, Nowhere, 0}
	whole := j.Encode()
	if read, err := DecodeJournal(whole); err != nil || *read.Keyed(9) != *e || read.Preamble != j.Preamble {
		f.Fatalf("a journal was read back as %+v: %v", read, err)
	}
	f.Add(whole[:len(whole)-8])
	f.Fuzz(func(t *testing.T, b []byte) {
		j, err := DecodeJournal(binary.LittleEndian.AppendUint64(bytes.Clone(b), xxhash.Sum64(b)))
		for e := range j.Entries() {
			if err != nil || e.Said.String() == "" && e.Said != Unjudged {
				t.Fatalf("got the entry %+v, and %v", e, err)
			}
		}
		Policy{}.Decide(j, nil)
	})
}
