package tokenize

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// Most text is short chunks of ASCII. Found one after another, each word would wait
// for the end of the one before, and what follows it cannot be predicted. So this
// file sorts 64 bytes at a time into masks, a bit for each byte, and reads the edges
// of words and chunks off those. It leaves any chunk that may need more to words.go.

const (
	blockSize = 64
	blockRoom = blockSize + 8 // hashing reads so far
)

// A block is a stretch of text, and the masks of its bytes.
type block struct {
	text    *[blockRoom]byte
	word    uint64 // letters and digits
	space   uint64 // white space, and the quoting marks that start a chunk
	unusual uint64 // capitals and punctuation, by which a chunk differs from its word
}

// A byteKinds has for each byte a 1 in some of four fields of 16 bits, so that
// shifting and adding its entries builds four masks at once.
type byteKinds [256]uint64

const (
	wordField = 16 * iota
	spaceField
	oddField   // a capital, or else the quoting mark
	otherField // not ASCII
)

func (k *byteKinds) fill() {
	for i := range k {
		switch c := byte(i); {
		case c >= utf8.RuneSelf:
			k[i] = 1 << otherField
		case c <= ' ':
			k[i] = 1 << spaceField
		case c == '>':
			k[i] = 1 << oddField
		case c-'A' < 26:
			k[i] = 1<<wordField | 1<<oddField
		case c-'a' < 26 || c-'0' < 10:
			k[i] = 1 << wordField
		}
	}
}

func (k *byteKinds) of(b []byte) uint64 { return k[b[0]] + 2*k[b[1]] + 4*(k[b[2]]+2*k[b[3]]) }

// scanBlocks finds the features of the chunks from text[i] on, and returns where
// it has to stop. The text is padded, and has room for a block after that.
func (t *Tokenizer) scanBlocks(text []byte, i int) int {
	for text[i] <= ' ' { // so that other scripts, which stop at once, cost no block
		i++
	}
	for end := len(text) - len(padding); i < end && text[i] < utf8.RuneSelf; {
		b, k := block{text: (*[blockRoom]byte)(text[i : i+blockRoom])}, &t.kinds
		var odd, other uint64
		for at := 0; at < blockSize && at <= end-i; at += 16 {
			piece := b.text[at : at+16 : at+16]
			m := k.of(piece) + k.of(piece[4:])<<4 + k.of(piece[8:])<<8 + k.of(piece[12:])<<12
			b.word |= m >> wordField & 0xffff << at
			b.space |= m >> spaceField & 0xffff << at
			odd |= m >> oddField & 0xffff << at
			other |= m >> otherField << at
		}
		// Adding a bit to the lowest of a run carries it past the run's end.
		quotes := odd &^ b.word
		b.space |= quotes &^ (quotes + (b.space<<1|1)&quotes)
		b.unusual = (odd | ^b.word) &^ b.space

		// A spaced word starts with letters at 0, 2 and 4 that stand alone.
		const sight = blockSize - 6 // as far as that can be told
		spaced := (b.space<<1 | 1) & b.word &^ (b.word>>1 | b.word>>3 | b.word>>5 | b.space>>2 | b.space>>4)
		limit := uint64(1) << min(sight, end+1-i)
		stops := (other | spaced) & (limit - 1)
		if long := longRuns(^b.space) & (limit - 1); long != 0 && !b.isOrdinary(bits.TrailingZeros64(long)) {
			stops |= long
		}
		size := bits.Len64(b.space & below(stops|limit))
		t.addBlock(&b, 1<<size-1)
		i += size
		if stops != 0 || size == 0 {
			break
		}
	}
	return i
}

// isOrdinary reports whether a long chunk is only its words and itself, or else
// runs past the block, so that the next one decides.
func (b *block) isOrdinary(start int) bool {
	if b.space>>start == 0 {
		return start > 0
	}
	chunk := b.text[start : start+bits.TrailingZeros64(b.space>>start)]
	return longRuns(b.word) == 0 && !isEncoded(chunk) && wrappedAt(chunk) < 0
}

// longRuns returns the bits of a mask that start a run of minWrapped. A shorter
// chunk is no wrapped link, no line of encoded data and no overlong word.
func longRuns(mask uint64) uint64 {
	for n := 1; n < minWrapped; n *= 2 {
		mask &= mask >> n
	}
	return mask
}

// below returns the bits under the lowest of a mask.
func below(mask uint64) uint64 { return mask&-mask - 1 }

// addBlock adds the features of the part of b that is whole chunks. It takes the
// words first and the chunks after, and puts each behind those that precede it.
func (t *Tokenizer) addBlock(b *block, part uint64) {
	word := b.word & part
	starts, ends := word&^(word<<1), word<<1&^word
	chunkEnds := (^b.space + b.unusual) & b.space & part // of those that are unusual
	if t.phrases > 0 {
		t.addPhrases(b, starts, chunkEnds, part&^word&^b.space)
		return
	}
	all, n := starts|chunkEnds, len(t.out)
	t.out = slices.Grow(t.out, blockSize+1)[:n+bits.OnesCount64(all)]
	out := t.out[n : n+blockSize+1]
	for ; starts != 0 && ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
		h := hashIn(b.text, bits.TrailingZeros64(starts), bits.TrailingZeros64(ends), cases)
		out[bits.OnesCount64(all&below(starts))] = feature(h, t.key^wordKey, t.zone)
	}
	for ; chunkEnds != 0; chunkEnds &= chunkEnds - 1 {
		h := hashIn(b.text, bits.Len64(b.space&below(chunkEnds)), bits.TrailingZeros64(chunkEnds), 0)
		out[bits.OnesCount64(all&below(chunkEnds))] = feature(h, t.key^chunkKey, t.zone)
	}
}

// addPhrases is addBlock for words that yield more than themselves.
func (t *Tokenizer) addPhrases(b *block, starts, chunkEnds, marks uint64) {
	for all := starts | chunkEnds | marks; all != 0; all &= all - 1 {
		switch at, bit := bits.TrailingZeros64(all), all&-all; {
		case starts&bit != 0:
			end := bits.TrailingZeros64((b.word + bit) &^ b.word)
			t.asciiWord(hashIn(b.text, at, end, cases), b.text[at:end])
		case chunkEnds&bit != 0:
			t.chunk(b.text[bits.Len64(b.space&(bit-1)):at])
		case t.phrases > 0:
			t.punctuation(b.text[at : at+1])
		}
	}
}

// hashIn is the hash of text[start:end] with some bits set in each eight bytes.
func hashIn(text *[blockRoom]byte, start, end int, set uint64) (h uint64) {
	for ; end-start >= 8; start += 8 {
		h = mix(h ^ (binary.LittleEndian.Uint64(text[start&(blockSize-1):]) | set))
	}
	return mix(h ^ (binary.LittleEndian.Uint64(text[start&(blockSize-1):])|set)&firstBytes[(end-start)&7])
}
