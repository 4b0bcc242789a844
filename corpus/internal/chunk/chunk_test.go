package chunk

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestPiecesNeverChangeAndAddUpToTheStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 7).Draw(t, "unit"), rapid.IntRange(0, 20000).Draw(t, "repeats"))
		size := rapid.SampledFrom([]int{0, len(stream), len(stream) + 9}).Draw(t, "size")
		r := NewReader(iotest.HalfReader(bytes.NewReader(stream)), int64(size))
		var pieces [][]byte
		for _, n := range rapid.SliceOf(rapid.IntRange(0, 30000)).Draw(t, "takes") {
			piece := r.Take(len(r.Peek(n)))
			_ = append(piece, "must not reach the next piece"...)
			pieces = append(pieces, piece)
		}
		rest, err := io.ReadAll(r)
		if got := bytes.Join(append(pieces, rest), nil); err != nil || !bytes.Equal(got, stream) {
			t.Fatalf("got %d bytes of %d, error %v", len(got), len(stream), err)
		}
	})
}

func TestFileThatHasGrownIsReadToItsEnd(t *testing.T) {
	if got := NewReader(strings.NewReader("longer than stated"), 6).Peek(100); string(got) != "longer than stated" {
		t.Errorf("got %q", got)
	}
}

func TestErrorFollowsTheBytesBeforeIt(t *testing.T) {
	broken := errors.New("broken")
	r := NewReader(io.MultiReader(strings.NewReader("a\nb"), iotest.ErrReader(broken)), 0)
	first := r.PeekLine(0, 100)
	if got := r.PeekLine(len(first), 100); string(got) != "b" || !errors.Is(r.Err(), broken) {
		t.Errorf("got %q and %v", got, r.Err())
	}
}
