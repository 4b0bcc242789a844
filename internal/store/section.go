package store

import (
	"encoding/binary"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/internal/machine"
)

// blockSize is the number of bytes under one checksum. It is small because a
// process that classifies one message touches about a thousand blocks.
const blockSize = 256

const sumSize = 4

// A section is bytes that are used in place, as from a mapped file. Each small
// block has a checksum that is verified when the block is first read, so opening
// costs nothing and no damaged byte is ever believed. It is safe for concurrent use.
//
// Reading is on the classifier's hottest path, so damage is reported by a panic.
// Every entry point turns that back into an error with recoverDamage.
type section struct {
	data, sums []byte
	progress   *progress // nil if all is trusted
}

type progress struct {
	verified []atomic.Uint32 // a bit for each block
	count    atomic.Int64    // about as many as are set
	done     atomic.Bool     // all are
}

// countEvery spares cores from all writing the count at once.
const countEvery = 16

// trusted wraps data that this process has made.
func trusted(data []byte) section { return section{data: data} }

// sealed wraps stored data and its checksums, of which there must be sumsSize.
func sealed(data, sums []byte) section {
	return section{data, sums, &progress{verified: make([]atomic.Uint32, len(data)/blockSize/32+1)}}
}

// sumsSize returns the size of the checksums of n bytes.
func sumsSize(n int) int { return (n + blockSize - 1) / blockSize * sumSize }

// Len returns the size of the data.
func (b *section) Len() int { return len(b.data) }

// All verifies all of the data and returns it.
func (b *section) All() []byte {
	if p := b.progress; p != nil && !p.done.Load() {
		b.spread(func(first, end int) {
			for block := first; block < end; block++ {
				b.compare(block)
			}
		})
		p.done.Store(true)
	}
	return b.data
}

// Raw returns the data, and whether all of it is verified. If not, a part may
// be believed only after Slice has returned it. Once a third of the blocks
// have been read, Raw verifies the rest, which spares a busy reader the checks.
func (b *section) Raw() (data []byte, verified bool) {
	if p := b.progress; p != nil && !p.done.Load() && p.count.Load() <= int64(len(b.data)/blockSize/3) {
		return b.data, false
	}
	return b.All(), true
}

// Sums returns the checksums to store with the data.
func (b *section) Sums() []byte {
	if b.sums != nil {
		return b.sums
	}
	sums := make([]byte, sumsSize(len(b.data)))
	b.spread(func(first, end int) {
		for block := first; block < end; block++ {
			binary.LittleEndian.PutUint32(sums[block*sumSize:], b.sum(block))
		}
	})
	return sums
}

// spread calls work on all cores, with ranges that cover the blocks.
func (b *section) spread(work func(first, end int)) {
	const piece = 4096 // blocks
	machine.SpreadRanges(sumsSize(len(b.data))/sumSize, piece, work)
}

// Slice verifies data[start:end] and returns it.
func (b *section) Slice(start, end int) []byte {
	if start < 0 || start > end || end > len(b.data) {
		Fail("an offset points outside its section")
	}
	if b.progress != nil && !b.progress.done.Load() {
		for block := uint(start) / blockSize; block*blockSize < uint(end); block++ {
			if b.progress.verified[block/32].Load()>>(block%32)&1 == 0 {
				b.verify(int(block))
			}
		}
	}
	return b.data[start:end]
}

func (b *section) compare(block int) {
	if b.sum(block) != binary.LittleEndian.Uint32(b.sums[block*sumSize:]) {
		Fail("a block fails its checksum")
	}
}

func (b *section) verify(block int) {
	b.compare(block)
	b.progress.verified[block/32].Or(1 << (block % 32))
	if block%countEvery == 0 {
		b.progress.count.Add(countEvery)
	}
}

func (b *section) sum(block int) uint32 {
	start := block * blockSize
	return uint32(xxhash.Sum64(b.data[start:min(start+blockSize, len(b.data))]))
}

type damage string

// Fail reports damage to the nearest recoverDamage.
func Fail(what string) { panic(damage(what)) }

// catchFaults makes a fault in mapped memory, as when a file is truncated under its
// mapping, a panic of this goroutine instead of a crash. Use it as in
//
//	defer recoverDamage(catchFaults(), &err)
func catchFaults() (before bool) { return debug.SetPanicOnFault(true) }

// recoverDamage stores damage or a memory fault in *err. Other panics go on.
func recoverDamage(before bool, err *error) {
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
