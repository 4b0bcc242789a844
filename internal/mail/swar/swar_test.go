package swar

import (
	"bytes"
	"testing"
)

func FuzzAgainstPackageBytes(f *testing.F) {
	for n := range 70 {
		f.Add(append(bytes.Repeat([]byte{'-'}, n), "\n-\x00\x80"...), byte('\n'), byte('-'))
		f.Add(append(bytes.Repeat([]byte{0x8a}, n), "\n\v\n"...), byte('\n'), byte(0))
	}
	f.Fuzz(func(t *testing.T, b []byte, c, d byte) {
		if got, want := IndexPair(b, c, d), bytes.Index(b, []byte{c, d}); got != want {
			t.Errorf("the pair is at %d, not %d", want, got)
		}
		var padded [9]byte
		copy(padded[:], b)
		padded[8] = c
		if got, want := First(Equal(Load(b, 0), c)), bytes.IndexByte(padded[:], c); got != want {
			t.Errorf("the byte is at %d, not %d", want, got)
		}
	})
}
