// Package sealed guards bytes that are used in place, such as a mapped file.
// Each small block has a checksum that is verified when the block is first
// read, so opening costs nothing and no damaged byte is ever believed.
//
// Reading is on the hottest path of the classifier, so damage is reported by
// a panic. Every entry point turns it back into an error with Recover.
package sealed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// BlockSize is the number of bytes under one checksum. It is small because a
// process that classifies one message touches about a thousand blocks.
const BlockSize = 256

const sumSize = 4

// ErrDamaged is wrapped by every error about damage.
var ErrDamaged = errors.New("the model is damaged")

// Bytes is a read-only section of data. It is safe for concurrent use.
type Bytes struct {
	data, sums []byte
	progress   *progress // nil if all is trusted
}

type progress struct {
	verified []atomic.Uint32 // a bit for each block
	count    atomic.Int64    // about as many as are set
	done     atomic.Bool     // all are
}

// Trust wraps data that this process has made.
func Trust(data []byte) Bytes { return Bytes{data: data} }

// Open wraps stored data and its checksums, of which there must be SumsSize.
func Open(data, sums []byte) Bytes {
	return Bytes{data, sums, &progress{verified: make([]atomic.Uint32, len(data)/BlockSize/32+1)}}
}

// SumsSize returns the size of the checksums of n bytes.
func SumsSize(n int) int { return (n + BlockSize - 1) / BlockSize * sumSize }

// Len returns the size of the data.
func (b *Bytes) Len() int { return len(b.data) }

// All verifies all of the data and returns it.
func (b *Bytes) All() []byte {
	if p := b.progress; p != nil && !p.done.Load() {
		b.Slice(0, len(b.data))
		p.done.Store(true)
	}
	return b.data
}

// Raw returns the data, and whether all of it is verified. If not, a part may
// be believed only after Slice has returned it. Once a third of the blocks
// have been read, Raw verifies the rest, which spares a busy reader the checks.
func (b *Bytes) Raw() (data []byte, verified bool) {
	if p := b.progress; p != nil && !p.done.Load() && p.count.Load() <= int64(len(b.data)/BlockSize/3) {
		return b.data, false
	}
	return b.All(), true
}

// Sums returns the checksums to store with the data.
func (b *Bytes) Sums() []byte {
	if b.sums != nil {
		return b.sums
	}
	sums := make([]byte, 0, SumsSize(len(b.data)))
	for block := range cap(sums) / sumSize {
		sums = binary.LittleEndian.AppendUint32(sums, b.sum(block))
	}
	return sums
}

// Slice verifies data[start:end] and returns it.
func (b *Bytes) Slice(start, end int) []byte {
	if start < 0 || start > end || end > len(b.data) {
		Fail("an offset points outside its section")
	}
	if b.progress != nil {
		for block := uint(start) / BlockSize; block*BlockSize < uint(end); block++ {
			if b.progress.verified[block/32].Load()>>(block%32)&1 == 0 {
				b.verify(int(block))
			}
		}
	}
	return b.data[start:end]
}

func (b *Bytes) verify(block int) {
	if b.sum(block) != binary.LittleEndian.Uint32(b.sums[block*sumSize:]) {
		Fail("a block fails its checksum")
	}
	b.progress.verified[block/32].Or(1 << (block % 32))
	b.progress.count.Add(1)
}

func (b *Bytes) sum(block int) uint32 {
	start := block * BlockSize
	return uint32(xxhash.Sum64(b.data[start:min(start+BlockSize, len(b.data))]))
}

type damage string

// Fail reports damage to the nearest Recover.
func Fail(what string) { panic(damage(what)) }

// Arm makes a fault in mapped memory, as when a file is truncated under its
// mapping, a panic of this goroutine instead of a crash. Use it as in
//
//	defer sealed.Recover(sealed.Arm(), &err)
func Arm() (before bool) { return debug.SetPanicOnFault(true) }

// Recover stores damage or a memory fault in *err. Other panics go on.
func Recover(before bool, err *error) {
	debug.SetPanicOnFault(before)
	switch r := recover().(type) {
	case nil:
	case damage:
		*err = fmt.Errorf("%w: %s", ErrDamaged, string(r))
	case interface{ Addr() uintptr }:
		*err = fmt.Errorf("%w: its file was cut short while in use", ErrDamaged)
	default:
		panic(r)
	}
}
