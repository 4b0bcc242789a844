package cluster

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// A position names an entry, and with it the state of all models after it.
type position struct {
	origin   string // names the cluster, by the models that it began with
	mark     string // tells the entry from any other that had its number
	sequence uint64
}

// beginning returns the position of the models that seed a cluster.
func beginning(origin string) position { return position{origin: origin, mark: "seed"} }

// nameSize is the length of origins and marks, which have 80 bits or more.
const nameSize = 20

func randomName() string { return rand.Text()[:nameSize] }

// id returns the entry's ID in the stream, where 0-0 is not allowed.
func (p position) id() string { return strconv.FormatUint(p.sequence, 10) + "-1" }

// tag returns the rest of the position, as entries and model files hold it.
func (p position) tag() string { return p.origin + "." + p.mark }

// newTag returns the tag for another entry of the same cluster.
func (p position) newTag() string { return position{origin: p.origin, mark: randomName()}.tag() }

// parsePosition reverses id and tag.
func parsePosition(id, tag string) (p position, ok bool) {
	number, _, _ := strings.Cut(id, "-")
	p.sequence, _ = strconv.ParseUint(number, 10, 64) // the comparison below finds any error
	p.origin, p.mark, _ = strings.Cut(tag, ".")
	return p, p.id() == id && p.origin != "" && p.mark != ""
}

// A checkpoint is what a model file records: a position, and the tally that the
// host's personal models had there.
type checkpoint struct {
	position
	tally uint64
}

// noTally matches no personal models. It marks files that are being replaced.
const noTally = math.MaxUint64

// tallyTerm returns what a personal model at this checkpoint adds to a tally. A file
// that goes missing, or is swapped for an older or a newer one, alters the sum.
func (c checkpoint) tallyTerm() uint64 {
	if c.origin == "" {
		return 0
	}
	return c.sequence + 1
}

func (c checkpoint) stored() store.Position {
	return store.Position{Stream: fmt.Sprintf("%s/%d", c.tag(), c.tally), Sequence: c.sequence}
}

// parseCheckpoint reverses stored. It returns zero for a file that is no replica.
func parseCheckpoint(p store.Position) checkpoint {
	tag, tally, _ := strings.Cut(p.Stream, "/")
	at, ok := parsePosition(position{sequence: p.Sequence}.id(), tag)
	n, err := strconv.ParseUint(tally, 10, 64)
	if !ok || err != nil {
		return checkpoint{}
	}
	return checkpoint{at, n}
}

// An entry is an item of the stream. The first after a seed has no change.
type entry struct {
	at     position
	change []byte
}

// A change learns one document, or forgets one or more. Hosts that forgot them
// one by one would each refit as often, and at the size cap might then differ
// from a host that forgot them together.
type change struct {
	user, label string
	digest      tokenize.Digest
	others      []tokenize.Identity // that are forgotten with it
}

// forgetting returns the change that forgets documents, which needs no features.
func forgetting(user string, batch []server.Change) change {
	c := change{user: user, digest: *batch[0].Digest}
	c.digest.Packed = nil
	for _, other := range batch[1:] {
		c.others = append(c.others, other.Digest.Identity)
	}
	return c
}

func (c change) identities() []tokenize.Identity {
	return append([]tokenize.Identity{c.digest.Identity}, c.others...)
}

// batch returns the change as server.Apply takes it.
func (c change) batch() (batch []server.Change) {
	for _, id := range c.identities() {
		digest := c.digest
		digest.Identity = id
		batch = append(batch, server.Change{Label: c.label, Digest: &digest})
	}
	return batch
}

// A change is encoded as changeFormat, a byte of flags, the reading's version
// in four big-endian bytes and the identity; the user, label, kind and language,
// each after its length as a varint; and the packed reading or, with flagOthers,
// the other identities. Format 1 is the same, but has only flagTextbook.
const (
	changeFormat = 2
	flagTextbook = 1
	flagNamed    = 2
	flagOthers   = 4
	identitySize = len(tokenize.Identity{})
	identityAt   = 1 + 1 + 4 // after the format, the flags and the version
	fixedSize    = identityAt + identitySize
)

var (
	errMalformed = errors.New("the entry is malformed")
	errNewer     = errors.New("another host writes entries in a newer format: upgrade chaffd")
)

func (c *change) texts() [4]*string {
	return [...]*string{&c.user, &c.label, (*string)(&c.digest.Settings.Kind), &c.digest.Settings.Language}
}

func (c change) encode() []byte {
	b := []byte{changeFormat, 0}
	if c.digest.Settings.Textbook {
		b[1] |= flagTextbook
	}
	if c.digest.Named {
		b[1] |= flagNamed
	}
	if len(c.others) > 0 {
		b[1] |= flagOthers
	}
	b = append(binary.BigEndian.AppendUint32(b, uint32(c.digest.Version)), c.digest.Identity[:]...)
	for _, text := range c.texts() {
		b = append(binary.AppendUvarint(b, uint64(len(*text))), *text...)
	}
	for _, id := range c.others {
		b = append(b, id[:]...)
	}
	return append(b, c.digest.Packed...)
}

func decodeChange(b []byte) (c change, err error) {
	switch {
	case len(b) > 0 && b[0] > changeFormat:
		return change{}, errNewer
	case len(b) < fixedSize || b[0] == 0 || b[1] > flagTextbook|flagNamed|flagOthers || b[2] > math.MaxInt8: // a version has 31 bits
		return change{}, errMalformed
	}
	c.digest.Settings.Textbook, c.digest.Named = b[1]&flagTextbook != 0, b[1]&flagNamed != 0
	hasOthers := b[1]&flagOthers != 0
	c.digest.Version = int(binary.BigEndian.Uint32(b[2:]))
	c.digest.Identity, b = tokenize.Identity(b[identityAt:fixedSize]), b[fixedSize:]
	for _, text := range c.texts() {
		size, n := binary.Uvarint(b)
		if n <= 0 || size > uint64(len(b)-n) {
			return change{}, errMalformed
		}
		*text, b = string(b[n:][:size]), b[n:][size:]
	}
	if !hasOthers {
		c.digest.Packed = b
		return c, nil
	}
	if c.label != "" || len(b) == 0 || len(b)%identitySize != 0 {
		return change{}, errMalformed
	}
	for id := range slices.Chunk(b, identitySize) {
		c.others = append(c.others, tokenize.Identity(id))
	}
	return c, nil
}
