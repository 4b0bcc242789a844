package cluster

import (
	"errors"
	"reflect"
	"testing"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

func TestTheEncodingOfAChange(t *testing.T) {
	c := change{user: "ann", label: "spam", digest: tokenize.Digest{
		Identity: tokenize.Identity([]byte("0123456789abcdef")), Version: 258, Packed: []byte{0, 0},
		Settings: tokenize.Settings{Kind: tokenize.Text, Textbook: true, Language: "french"},
	}}
	const want = "\x02\x01\x00\x00\x01\x020123456789abcdef\x03ann\x04spam\x04text\x06french\x00\x00"
	if got := c.encode(); string(got) != want || !reflect.DeepEqual(testkit.Must(decodeChange(got)), c) {
		t.Errorf("got %q", got)
	}
	if got := testkit.Must(decodeChange([]byte("\x01" + want[1:]))); !reflect.DeepEqual(got, c) {
		t.Errorf("format 1 gave %+v", got)
	}
	c.digest.Named = true
	if got := testkit.Must(decodeChange(c.encode())); !reflect.DeepEqual(got, c) {
		t.Errorf("got %+v", got)
	}
	c = forgetting("ann", append(c.batch(), server.Change{Digest: digestOf(testkit.Message("spam", 1))}))
	if got := testkit.Must(decodeChange(c.encode())); !reflect.DeepEqual(got, c) || len(got.batch()) != 2 {
		t.Errorf("forgetting two gave %+v", got)
	}
	if _, err := decodeChange([]byte{changeFormat + 1}); !errors.Is(err, errNewer) {
		t.Errorf("a later format gave %v", err)
	}
}

func FuzzDecodeChange(f *testing.F) {
	whole := change{user: "ann", label: "spam", digest: *digestOf(testkit.Message("spam", 1))}.encode()
	for _, size := range []int{0, 1, fixedSize, fixedSize + 2, len(whole) - 1, len(whole)} {
		f.Add(whole[:size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := decodeChange(data)
		if err != nil {
			return
		}
		if again, err := decodeChange(c.encode()); err != nil || !reflect.DeepEqual(again, c) {
			t.Errorf("%+v came back as %+v, %v", c, again, err)
		}
		_ = c.check() // it may refuse, but must return
	})
}

func FuzzParseCheckpoint(f *testing.F) {
	for _, stream := range []string{"", "a.b/0", "a.b.c/18446744073709551615", ".b/1", "a.b/-1", "a.b"} {
		f.Add(stream, uint64(7))
	}
	f.Fuzz(func(t *testing.T, stream string, sequence uint64) {
		s := parseCheckpoint(store.Position{Stream: stream, Sequence: sequence})
		if again := parseCheckpoint(s.stored()); again != s || s.origin != "" && s.sequence != sequence {
			t.Errorf("%+v came back as %+v", s, again)
		}
	})
}
