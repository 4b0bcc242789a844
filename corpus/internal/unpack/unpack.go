// Package unpack reads compressed files, which it knows by their first bytes.
//
// It does not read zstd: the library for it would add a twentieth to the time
// that chaff takes to filter a message, whether it were used or not.
package unpack

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/pierrec/lz4/v4"
)

// MagicSize is how many bytes Open needs to see.
const MagicSize = len(dovecotMagic)

// ErrDamaged is in every error of a stream that cannot be unpacked.
var ErrDamaged = errors.New("damaged or cut short")

// Open returns the unpacked content of src, whose first bytes are head. It
// returns nil, and has read nothing, if src is in no format that it knows.
func Open(head []byte, src io.Reader) io.Reader {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(src)
		return &stream{"a gzip", unzipped, err}
	case bytes.HasPrefix(head, []byte("BZh")) && bytes.HasPrefix(head[min(4, len(head)):], []byte("1AY&SY")):
		return &stream{"a bzip2", bzip2.NewReader(src), nil}
	case bytes.HasPrefix(head, []byte("\x04\x22\x4d\x18")):
		return &stream{"an lz4", lz4.NewReader(src), nil}
	case bytes.HasPrefix(head, []byte(dovecotMagic)):
		blocks, err := newDovecotReader(src)
		return &stream{"an lz4", blocks, err}
	}
	return nil
}

// A stream says that its errors come from unpacking.
type stream struct {
	format   string
	unpacked io.Reader
	err      error
}

func (s *stream) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.unpacked.Read(p)
	}
	if s.err == nil || errors.Is(s.err, io.EOF) {
		return n, s.err
	}
	return n, fmt.Errorf("is %s file that is %w (%w); get a whole copy", s.format, ErrDamaged, s.err)
}
