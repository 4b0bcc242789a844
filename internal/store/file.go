package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const formatName = "chaff"

var sectionNames = [...]string{"table", "table_checksums", "documents", "document_checksums"}

// sectionPrefix returns a section's key and the start of its bin. Its size is
// fixed, so that a reader finds the sections without touching them.
func sectionPrefix(name string, size int) []byte {
	b := append([]byte{msgpcode.FixedStrLow | byte(len(name))}, name...)
	return binary.BigEndian.AppendUint32(append(b, msgpcode.Bin32), uint32(size))
}

// Decode returns the model in data, which it uses in place. It reads the header
// and the end of the log, in a time that does not depend on the size of the rest.
// If thorough, it also checks the bytes that nothing depends on: those between
// the sections, and the log before its last checkpoint.
func Decode(data []byte, thorough bool) (m *Model, err error) {
	defer recoverDamage(catchFaults(), &err)
	h, log, err := readImage(data, thorough)
	if err != nil {
		return nil, err
	}
	m = NewModel(&State{Head: h.Head, image: &h.image})
	m.Status, m.Format, m.saved.imageSize = h.status, h.version, len(data)-len(log)
	if !m.state.plausible() {
		Fail("its header contradicts itself")
	}
	m.readLog(log, thorough)
	if !m.state.plausible() {
		Fail("its log contradicts its header")
	}
	return m, nil
}

// readImage returns the image at the start of data, and what follows it.
func readImage(data []byte, thorough bool) (h *header, rest []byte, err error) {
	h = new(header)
	c := newDecoder(data)
	h.signature(c)
	switch {
	case len(data) == 0:
		return nil, nil, fmt.Errorf("%w: the file is empty", ErrNotModel)
	case h.format != formatName || h.version == 0:
		return nil, nil, ErrNotModel
	case h.version > Version:
		return nil, nil, fmt.Errorf("%w (%d, and this chaff reads %d): upgrade chaff", ErrNewer, h.version, Version)
	}
	h.contents(c)
	if c.err != nil {
		Fail("its header is cut short or fails its checksum")
	}
	if h.version == 1 {
		h.migrate()
	}

	rest = data[len(c.passed()):]
	var sections [len(sectionNames)][]byte
	for i, size := range [...]int{h.tableSize, sumsSize(h.tableSize), h.ledgerSize, sumsSize(h.ledgerSize)} {
		prefix := sectionPrefix(sectionNames[i], size)
		if size > len(rest)-len(prefix) {
			Fail("it is cut short")
		}
		if thorough && !bytes.HasPrefix(rest, prefix) {
			Fail("its section " + sectionNames[i] + " is mislabelled")
		}
		sections[i], rest = rest[len(prefix):][:size], rest[len(prefix)+size:]
	}
	h.table.data, h.ledger.data = sealed(sections[0], sections[1]), sealed(sections[2], sections[3])
	return h, rest, nil
}

// Encode writes the model as an image with no log.
func (m *Model) Encode(w io.Writer, status Status) (err error) {
	defer recoverDamage(catchFaults(), &err)
	var s *State
	if err := m.Read(func(now *State) error {
		s = &State{Head: now.clone(), image: now.image}
		if len(now.log) > 0 || now.checkpoint.table.data.Len() > 0 {
			s = now.Compacted(now.Tombstones())
		}
		return nil
	}); err != nil {
		return err
	}
	h := header{format: formatName, version: Version, Head: s.Head, status: status, image: *s.image}
	return h.write(w)
}

// write writes the header and the sections of its image.
func (h *header) write(w io.Writer) error {
	table, documents := &h.table.data, &h.ledger.data
	h.tableSize, h.ledgerSize = table.Len(), documents.Len()
	c := newEncoder()
	h.signature(c)
	h.contents(c)
	pending, err := c.passed(), c.err
	for i, section := range [...][]byte{table.All(), table.Sums(), documents.All(), documents.Sums()} {
		for _, b := range [...][]byte{append(pending, sectionPrefix(sectionNames[i], len(section))...), section} {
			if err == nil {
				_, err = w.Write(b)
			}
		}
		pending = nil
	}
	return err
}
