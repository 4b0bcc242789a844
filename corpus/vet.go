package corpus

import (
	"bytes"
	"errors"

	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
	"github.com/chaff/chaff/corpus/internal/unpack"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/tokenize"
)

// A file may lie where a message should, and be none. It is never learned. It
// is counted as left out, and is no error, since a sender may have written it.

// An unfit is the reason why a file is no message.
type unfit struct {
	reason string
	sealed bool // it may hold one, in a form that cannot be read
}

func (u unfit) Error() string { return u.reason }

// readVetted is readWhole, but fails with an unfit for what is no message.
func (r *recogniser) readVetted(in *chunk.Reader, path string, at location) (Document, error) {
	d, err := readWhole(in, path, at)
	if err != nil {
		return d, err
	}
	if err := r.vet(d, at); err != nil {
		return Document{}, errors.Join(err, d.Close())
	}
	return d, nil
}

func (r *recogniser) vet(d Document, at location) error {
	if at.named && d.Source == stdinPath {
		return r.vetPiped(d)
	}
	if at.named && !at.inStore {
		return nil // see Batch.Collect, which knows the kind of a new model
	}
	head := d.Head()
	switch seal := sealOf(head); {
	case seal != "" && (at.inStore || r.opts.Labelled):
		return unfit{reason: seal, sealed: true}
	case !r.opts.Labelled || r.opts.Kind == tokenize.Text:
	case at.inStore && !hasHeader(head):
		return unfit{reason: "not mail"}
	case r.opts.Kind == tokenize.Mail && !hasHeader(head) && bytes.IndexByte(head, 0) >= 0:
		return unfit{reason: "not text"}
	}
	return nil
}

// leaveOut counts a file that err shows to be no message, and returns any other
// error. Only what a store did to its files refuses the source.
func (r *recogniser) leaveOut(err error, path string, at location) error {
	u, isUnfit := errors.AsType[unfit](err)
	switch {
	case u.sealed && wasRewritten(path):
		r.refuseOnce("holds mail that is " + u.reason + ", " + sealedAdvice)
	case u.sealed && at.inStore:
		r.warnOnce("left out mail that is " + u.reason + ", " + sealedAdvice)
		r.skip(at.place, u.reason)
	case isUnfit:
		r.skip(at.place, u.reason)
	case errors.Is(err, unpack.ErrDamaged) && at.inStore && r.opts.Labelled:
		r.skip(at.place, "compressed, and damaged")
	default:
		return err
	}
	return nil
}

// hasHeader reports whether head starts with a mail header, however odd: with a
// field of any name, or with a paragraph of text that has a usual one.
func hasHeader(head []byte) bool {
	head = bytes.TrimLeft(head, " \t\r\n")
	if mbox.Begins(head) {
		return true
	}
	first := true
	for line := range bytes.Lines(head) {
		name, value, found := bytes.Cut(line, []byte(":"))
		spaced := len(value) > 0 && value[0] <= ' '
		if found && isFieldName(name) && (first && spaced || mail.BeginsWithHeader(line)) {
			return true
		}
		if len(bytes.TrimSpace(line)) == 0 || bytes.IndexByte(line, 0) >= 0 {
			break
		}
		first = false
	}
	return false
}

// isFieldName is stricter than mail's syntax, by which the path "cur/1:2,S"
// would be a field.
func isFieldName(name []byte) bool {
	name = bytes.TrimRight(name, " \t")
	for i, c := range name {
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (i == 0 || c != '-' && c != '_' && (c < '0' || c > '9')) {
			return false
		}
	}
	return len(name) > 0
}
