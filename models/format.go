package models

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/internal/stored"
)

// A model file is a msgpack map, the image, and then a log of records, one for
// each update since. The map holds the header (header.go) and four sections,
// which are bins that are used in place: the table of counts, its blocks'
// checksums, the documents, and theirs. docs/format.md specifies every byte.

// Errors for files that are not damaged, but cannot be used. Damage is
// reported by classifier.ErrDamaged.
var (
	ErrNotModel = errors.New("not a chaff model")
	ErrNewer    = errors.New("the model is in a newer format")
)

var sectionNames = [...]string{"table", "table_checksums", "documents", "document_checksums"}

// sectionPrefix returns a section's key and the start of its bin. Its size is
// fixed, so that a reader finds the sections without touching them.
func sectionPrefix(name string, size int) []byte {
	b := append([]byte{msgpcode.FixedStrLow | byte(len(name))}, name...)
	return binary.BigEndian.AppendUint32(append(b, msgpcode.Bin32), uint32(size))
}

// A version is the content of a model file at one moment.
type version struct {
	model   *classifier.Model
	image   *stored.Image
	log     []stored.Change
	logSize int
	torn    bool // the log ends in an incomplete record
	stamp   stamp
}

// decode reads the header and the log. If thorough, it also checks the bytes
// between the sections, which nothing depends on.
func decode(data []byte, thorough bool) (v version, err error) {
	defer sealed.Recover(sealed.Arm(), &err)
	var h header
	c := newDecoder(data)
	switch h.signature(c); {
	case len(data) == 0:
		return v, fmt.Errorf("%w: the file is empty", ErrNotModel)
	case c.err != nil:
		return v, ErrNotModel
	case h.version > formatVersion:
		return v, fmt.Errorf("%w (%d, and this chaff reads %d): upgrade chaff", ErrNewer, h.version, formatVersion)
	}
	if h.contents(c); c.err != nil || h.version != formatVersion {
		return v, fmt.Errorf("%w: its header is cut short or fails its checksum", classifier.ErrDamaged)
	}

	rest := data[len(c.passed()):]
	var sections [len(sectionNames)][]byte
	for i, size := range [...]int{h.tableSize, sealed.SumsSize(h.tableSize), h.ledgerSize, sealed.SumsSize(h.ledgerSize)} {
		prefix := sectionPrefix(sectionNames[i], size)
		if size > len(rest)-len(prefix) {
			return v, fmt.Errorf("%w: it is cut short", classifier.ErrDamaged)
		}
		if thorough && !bytes.HasPrefix(rest, prefix) {
			return v, fmt.Errorf("%w: its section %q is mislabelled", classifier.ErrDamaged, sectionNames[i])
		}
		sections[i], rest = rest[len(prefix):][:size], rest[len(prefix)+size:]
	}
	h.image.Table.Data, h.image.Ledger.Data = sealed.Open(sections[0], sections[1]), sealed.Open(sections[2], sections[3])
	v.image, v.stamp = &h.image, h.stamp
	if err := v.readLog(rest); err != nil {
		return v, err
	}
	v.model, err = classifier.Restore(v.image, v.log)
	return v, err
}

// encode writes a model as an image with no log.
func encode(w io.Writer, m *classifier.Model, s stamp, export bool) (err error) {
	defer sealed.Recover(sealed.Arm(), &err)
	image, _, err := m.Stored(true)
	if err != nil {
		return err
	}
	h := header{version: formatVersion, image: *image, stamp: s}
	if export {
		h.image.Exported, h.image.Ledger, h.image.Summary.LedgerSize = true, ledger.Ledger{}, 0
	}
	table, documents := &h.image.Table.Data, &h.image.Ledger.Data
	h.tableSize, h.ledgerSize = table.Len(), documents.Len()
	c := newEncoder()
	h.signature(c)
	if h.contents(c); c.err != nil {
		return c.err
	}
	pending := c.passed()
	for i, section := range [...][]byte{table.All(), table.Sums(), documents.All(), documents.Sums()} {
		for _, b := range [...][]byte{append(pending, sectionPrefix(sectionNames[i], len(section))...), section} {
			if _, err := w.Write(b); err != nil {
				return err
			}
		}
		pending = nil
	}
	return nil
}

// Decode returns the model in data, which it uses in place and never changes.
// It suits a model embedded in a program with go:embed.
func Decode(data []byte) (*classifier.Model, error) {
	v, err := decode(data, false)
	if err != nil {
		return nil, err
	}
	return v.model, nil
}

// Write writes a whole model. Neither it nor Export includes a base.
func Write(w io.Writer, m *classifier.Model) error { return encode(w, m, stamp{}, false) }

// Export writes a model's counts alone. The result classifies as the model
// does, is several times smaller, and cannot learn.
func Export(w io.Writer, m *classifier.Model) error { return encode(w, m, stamp{}, true) }
