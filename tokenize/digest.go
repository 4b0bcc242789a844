package tokenize

import (
	"fmt"
	"math"

	"github.com/chaff/chaff/internal/store"
)

// A Digest is all that a model takes from a document, without its text. It lets
// a document be read once and used many times, or sent to another host.
type Digest struct {
	Identity Identity
	Named    bool     // the identity is that of an ID, so other content may come under it
	Settings Settings // of the tokenizer that made it
	Version  int      // of the same
	Packed   []byte   // its Reading
}

// Digest returns the digest of doc.
func (t *Tokenizer) Digest(doc Document) (*Digest, error) {
	if doc.Digest != nil {
		if _, err := store.CountPacked(doc.Digest.Packed); err != nil {
			return nil, err
		}
		return doc.Digest, t.accept(doc.Digest)
	}
	d := &Digest{Named: doc.ID != "", Settings: t.settings, Version: Version}
	err := t.open(doc, func(doc Document) (err error) {
		if d.Identity, err = t.identify(doc); err != nil {
			return err
		}
		return t.read(doc)
	})
	if err != nil {
		return nil, err
	}
	d.Packed = (*store.Reading)(&t.reading).Pack()
	return d, nil
}

func (t *Tokenizer) accept(d *Digest) error {
	if d.Settings != t.settings {
		return fmt.Errorf("the document was digested with the settings %+v, but the model's are %+v", d.Settings, t.settings)
	}
	if d.Version < 0 || d.Version > math.MaxInt32 {
		return fmt.Errorf("the document's digest has the impossible version %d", d.Version)
	}
	return nil
}
