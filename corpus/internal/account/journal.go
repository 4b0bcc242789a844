package account

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// A Journal records where chaff last saw each message of one account, so that the
// next look can tell what the user has done since. It holds hashes and no text.
// The model does not depend on it: without it, nothing seems to have moved.
type Journal struct {
	Preamble
	entries []*Entry
	links   []link // as of this look
	last    []link // as of the last, in the order in which that met them
	next    int    // the place among those after the latest that was found

	indexing sync.Once // makes the maps
	copies   map[Copy]*Entry
	firsts   map[tokenize.Identity]*Entry
	places   map[Key]int32 // in last

	ahead    sync.WaitGroup // for the work that Prepare starts
	recalled int            // entries, from the first, that have their Memory
	failure  error          // of recalling them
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

	Suspected bool // it came before there was a model, lay unread, and was like the junk

	Considered bool // a filter has seen it
	Declined   bool // it was taught, and the model did not keep it

	// These are not stored.
	Memory classifier.Memory // what the model has of it
	found  bool              // by the latest look
	sides  Side              // on which that found it, sent mail aside
	first  *Entry            // the first copy of its message
	all    Side              // in that one, the sides of all the copies
	index  uint32            // among the entries, while they are encoded
}

// Score returns the points that chaff gave the message.
func (e *Entry) Score() float64 { return float64(e.Tenths) / 10 }

// Doubted reports whether chaff called the message spam or unsure.
func (e *Entry) Doubted() bool { return e.Said >= Unsure || e.Suspected }

// A link gives an entry's key, and the side on which that lay.
type link struct {
	key   Key
	entry *Entry
	side  Side
}

func (j *Journal) index() {
	j.copies, j.places = make(map[Copy]*Entry, len(j.entries)), make(map[Key]int32, len(j.last))
	j.firsts = make(map[tokenize.Identity]*Entry, len(j.entries))
	for _, e := range j.entries {
		j.enter(e)
	}
	for i, l := range j.last {
		j.places[l.key] = int32(i)
	}
}

func (j *Journal) enter(e *Entry) {
	e.first = cmp.Or(j.firsts[e.Identity], e)
	j.copies[e.Copy], j.firsts[e.Identity] = e, e.first
}

// lastLink returns a key's link at the last look, or the zero link. Looks meet an account's
// mail in much the same order, so it first tries the next, which is far quicker than the map.
func (j *Journal) lastLink(key Key) link {
	if j.next >= len(j.last) || j.last[j.next].key != key {
		j.indexing.Do(j.index)
		place, found := j.places[key]
		if !found {
			return link{}
		}
		j.next = int(place)
	}
	j.next++
	return j.last[j.next-1]
}

// Entries yields the entries.
func (j *Journal) Entries() iter.Seq[*Entry] { return slices.Values(j.entries) }

// Keyed returns the entry that had a key at the last look, or nil.
func (j *Journal) Keyed(key Key) *Entry { return j.lastLink(key).entry }

// Entry returns the entry of a copy, and whether it had to be made.
func (j *Journal) Entry(c Copy) (e *Entry, isNew bool) {
	j.indexing.Do(j.index)
	if e := j.copies[c]; e != nil {
		return e, false
	}
	e = &Entry{Copy: c}
	j.entries = append(j.entries, e)
	j.enter(e)
	return e, true
}
