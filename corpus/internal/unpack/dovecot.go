package unpack

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/pierrec/lz4/v4"
)

// Dovecot frames lz4 in a way of its own: the magic, the most bytes that a
// block unpacks to, and then each block after its length. Numbers have four
// bytes, and are big-endian.
const (
	dovecotMagic    = "Dovecot-LZ4\x0d\x2a\x9b\xc5"
	dovecotMaxBlock = 1 << 20 // the most that Dovecot itself reads
)

var errBlockSize = errors.New("a block has an impossible size")

type dovecotReader struct {
	src           io.Reader
	packed, block []byte
	unread        []byte // of block
}

func newDovecotReader(src io.Reader) (*dovecotReader, error) {
	var header [len(dovecotMagic) + 4]byte
	if _, err := io.ReadFull(src, header[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header[len(dovecotMagic):])
	if size > dovecotMaxBlock {
		return nil, errBlockSize
	}
	return &dovecotReader{src: src, block: make([]byte, size)}, nil
}

func (r *dovecotReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if err := r.nextBlock(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// nextBlock returns io.EOF only between blocks.
func (r *dovecotReader) nextBlock() error {
	var prefix [4]byte
	if _, err := io.ReadFull(r.src, prefix[:]); err != nil {
		return err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size == 0 || size > uint32(lz4.CompressBlockBound(len(r.block))) {
		return errBlockSize
	}
	r.packed = slices.Grow(r.packed[:0], int(size))[:size]
	_, err := io.ReadFull(r.src, r.packed)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	n, err := lz4.UncompressBlock(r.packed, r.block)
	if err != nil {
		return err
	}
	r.unread = r.block[:n]
	return nil
}
