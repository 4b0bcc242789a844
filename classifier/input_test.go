package classifier

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

func TestMalformedDigestIsRefused(t *testing.T) {
	for name, spoil := range map[string]func(*tokenize.Digest){
		"version":  func(d *tokenize.Digest) { d.Version = -1 },
		"features": func(d *tokenize.Digest) { d.Packed = d.Packed[:3] },
	} {
		m, _ := New(Settings{Kind: tokenize.Text})
		doc, _ := m.Digest(Document{Data: []byte("some words")})
		spoil(doc.Digest)
		_, learnErr := m.Learn("a", doc)
		for _, err := range []error{learnErr, m.NewBatch().Add("a", doc)} {
			if err == nil || errors.Is(err, ErrDamaged) {
				t.Errorf("bad %s: got %v, want an error about the digest", name, err)
			}
		}
		if err := m.Check(); err != nil {
			t.Errorf("bad %s: %v", name, err)
		}
	}
}

// A stumblingSpill cuts its first write short.
type stumblingSpill struct{ data []byte }

func (s *stumblingSpill) Write(p []byte) (int, error) {
	if s.data == nil {
		s.data = []byte{p[0]}
		return 1, io.ErrShortWrite
	}
	s.data = append(s.data, p...)
	return len(p), nil
}

func (s *stumblingSpill) ReadAt(p []byte, off int64) (int, error) {
	return bytes.NewReader(s.data).ReadAt(p, off)
}

func TestBatchGoesOnAfterAShortSpill(t *testing.T) {
	m, _ := New(Settings{Kind: tokenize.Text})
	b := m.NewBatch()
	b.Spill, b.held = new(stumblingSpill), maxHeld
	doc, _ := m.Digest(Document{Data: []byte("some words")})
	if b.Add("a", doc) == nil || b.Add("a", doc) != nil {
		t.Fatal("want the first Add to fail and the second to succeed")
	}
	if _, err := m.Train(b); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(store.Of(m).Snapshot().Find(doc.Digest.Identity).Packed, doc.Digest.Packed) {
		t.Error("the document was learned with other features")
	}
}
