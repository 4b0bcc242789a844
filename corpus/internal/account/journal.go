package account

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// A Journal records where chaff last saw each message of one account, so that the
// next look can tell what the user has done since. It holds hashes and no text.
// The model does not depend on it: without it, nothing seems to have moved.
type Journal struct {
	Preamble
	entries []*Entry
	copies  map[Copy]*Entry
	keys    map[Key]link // as of the last look
	links   []link       // the same, as of this one
}

// A Preamble is what a journal says of the whole account.
type Preamble struct {
	JunkValidity, JunkNext uint32 // of a server's junk folder, at the last look

	MaxSize  int64  // the model's size cap, under which entries were Declined
	Looks    uint32 // the first, and those since that found new mail
	Filtered bool   // a filter has looked, so what comes now is new to it
}

// A Copy is one delivery of a message. A sender can repeat a message, but not the
// Received field that it got on arrival, so only the user can make a copy move.
type Copy struct {
	Identity tokenize.Identity
	Delivery uint64 // a hash of that field
}

// A Key is a hash of the name under which a store keeps a copy for as long as that
// stays in its folder. It saves reading the copy again. It is 0 if there is no name.
type Key uint64

// A Verdict is what chaff said of a message.
type Verdict uint8

// The verdicts.
const (
	Unjudged Verdict = iota
	Ham
	Unsure
	Spam
)

// String returns the verdict's usual name, or "".
func (v Verdict) String() string {
	return [...]string{Ham: classifier.Ham, Unsure: classifier.Unsure, Spam: classifier.Spam}[v]
}

// VerdictNamed takes any class but spam for ham.
func VerdictNamed(name string) Verdict {
	switch name {
	case "":
		return Unjudged
	case classifier.Spam:
		return Spam
	case classifier.Unsure:
		return Unsure
	}
	return Ham
}

// An Entry is what a journal knows of a copy.
type Entry struct {
	Copy
	Side    Side  // where it last lay alone; Nowhere at first
	Moved   bool  // the user put it there
	Shelved bool  // it left junk with its whole folder, which is no rescue
	Filing  Key   // of the place from which chaff is moving it to the junk folder, or 0
	Arrived int64 // in Unix seconds
	Gone    int64 // since when it has not been seen, or 0

	// What chaff said when it was new, by its stamp or at the first look.
	Said   Verdict
	Acted  bool  // that verdict was in force at delivery
	Tenths int16 // of its score

	Considered bool // a filter has seen it
	Declined   bool // it was taught, and the model did not keep it
}

// Score returns the points that chaff gave the message.
func (e *Entry) Score() float64 { return float64(e.Tenths) / 10 }

// Doubted reports whether chaff called the message spam or unsure.
func (e *Entry) Doubted() bool { return e.Said >= Unsure }

// A link gives an entry's key, and the side on which that lay.
type link struct {
	key   Key
	entry *Entry
	side  Side
}

// Entries yields the entries.
func (j *Journal) Entries() iter.Seq[*Entry] { return slices.Values(j.entries) }

// Keyed returns the entry that had a key at the last look, or nil.
func (j *Journal) Keyed(key Key) *Entry { return j.keys[key].entry }

// Entry returns the entry of a copy, and whether it had to be made.
func (j *Journal) Entry(c Copy) (e *Entry, isNew bool) {
	if e := j.copies[c]; e != nil {
		return e, false
	}
	if j.copies == nil {
		j.copies = map[Copy]*Entry{}
	}
	e = &Entry{Copy: c}
	j.entries, j.copies[c] = append(j.entries, e), e
	return e, true
}

// A journal's bytes are the magic; the Preamble and the two counts; the entries;
// each key with the index of its entry; and an XXH64 of all that. All are as
// encoding/binary lays them out, little-endian.
const magic = "chaff journal 1\n"

type counts struct{ Entries, Links uint32 }

type storedLink struct {
	Key   Key
	Entry uint32
	Side  Side
}

// Encode returns the journal's bytes.
func (j *Journal) Encode() []byte {
	entries, places := make([]Entry, len(j.entries)), make(map[*Entry]uint32, len(j.entries))
	for i, e := range j.entries {
		entries[i], places[e] = *e, uint32(i)
	}
	links := make([]storedLink, len(j.links))
	for i, l := range j.links {
		links[i] = storedLink{l.key, places[l.entry], l.side}
	}
	// Append fails only for a type of no fixed size.
	b, _ := binary.Append([]byte(magic), binary.LittleEndian, j.Preamble)
	b, _ = binary.Append(b, binary.LittleEndian, counts{uint32(len(entries)), uint32(len(links))})
	b, _ = binary.Append(b, binary.LittleEndian, entries)
	b, _ = binary.Append(b, binary.LittleEndian, links)
	return binary.LittleEndian.AppendUint64(b, xxhash.Sum64(b))
}

var errJournal = errors.New("it is damaged, or from another release")

// DecodeJournal returns the journal in b. That is empty if b is, and after an error.
func DecodeJournal(b []byte) (*Journal, error) {
	const sumSize = 8
	if len(b) == 0 {
		return new(Journal), nil
	}
	end := len(b) - sumSize
	if end < len(magic) || string(b[:len(magic)]) != magic || xxhash.Sum64(b[:end]) != binary.LittleEndian.Uint64(b[end:]) {
		return new(Journal), errJournal
	}
	var head struct {
		Preamble
		Counts counts
	}
	n, err := binary.Decode(b[len(magic):end], binary.LittleEndian, &head)
	b = b[len(magic)+n : end]
	entriesSize := int64(head.Counts.Entries) * int64(binary.Size(Entry{}))
	if err != nil || entriesSize+int64(head.Counts.Links)*int64(binary.Size(storedLink{})) != int64(len(b)) {
		return new(Journal), errJournal
	}
	entries, links := make([]Entry, head.Counts.Entries), make([]storedLink, head.Counts.Links)
	_, _ = binary.Decode(b, binary.LittleEndian, entries) // the sizes have been checked
	_, _ = binary.Decode(b[entriesSize:], binary.LittleEndian, links)

	j := &Journal{Preamble: head.Preamble, copies: make(map[Copy]*Entry, len(entries)), keys: make(map[Key]link, len(links))}
	for i := range entries {
		e := &entries[i]
		if e.Side > Sending || e.Said > Spam {
			return new(Journal), errJournal
		}
		j.entries, j.copies[e.Copy] = append(j.entries, e), e
	}
	for _, l := range links {
		if int(l.Entry) >= len(entries) {
			return new(Journal), errJournal
		}
		j.keys[l.Key] = link{l.Key, &entries[l.Entry], l.Side}
	}
	return j, nil
}
