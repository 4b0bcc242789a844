package models

import (
	"fmt"
	"io"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
)

// Decode returns the model in data, which it uses in place and never changes.
// It suits a model embedded in a program with go:embed.
func Decode(data []byte) (*classifier.Model, error) { return decode(data, false) }

func decode(data []byte, thorough bool) (*classifier.Model, error) {
	stored, err := store.Decode(data, thorough)
	if err != nil {
		return nil, err
	}
	m := store.Attach(new(classifier.Model), stored)
	if err := m.Settings().Validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", classifier.ErrDamaged, err)
	}
	return m, nil
}

// Write writes a whole model. Neither it nor Export includes a base.
func Write(w io.Writer, m *classifier.Model) error {
	return store.Of(m).Encode(w, store.Status{})
}

// Export writes a model's counts alone. The result classifies as the model
// does, is several times smaller, and cannot learn.
func Export(w io.Writer, m *classifier.Model) error {
	export, _, err := m.Export(0)
	if err != nil {
		return err
	}
	return Write(w, export)
}
