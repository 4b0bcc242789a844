package tokenize

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/swar"
	"github.com/chaff/chaff/internal/store"
)

// An Identity tells documents apart. It is the first half of a SHA-256 hash,
// and how it is computed is part of the model format.
type Identity [16]byte

// String returns the identity in hexadecimal.
func (id Identity) String() string { return hex.EncodeToString(id[:]) }

// Identity returns the identity of doc. If doc has an ID, that alone decides.
//
// The forms that one message takes on its way and in stores share an
// identity: it covers From, To, Date, Message-ID, the subject without
// filters' tags, and the body without regard to line ends, quoting of "From "
// lines or trailing blank lines. A text's covers all of it, in NFKC and with
// the same disregard. Both also cover the set of the caller's own features.
func (t *Tokenizer) Identity(doc Document) (id Identity, err error) {
	if doc.Digest != nil {
		return doc.Digest.Identity, t.accept(doc.Digest)
	}
	err = t.open(doc, func(doc Document) error {
		id, err = t.identify(doc)
		return err
	})
	return id, err
}

func (t *Tokenizer) identify(doc Document) (Identity, error) {
	if t.sha == nil {
		t.sha = sha256.New()
	}
	t.sha.Reset()
	var in mail.Input
	in.Reset(doc.Data, doc.Large)
	b := t.padded[:0]
	switch {
	case doc.ID != "":
		b = append(append(b, 'i'), doc.ID...)
	case t.settings.Kind == Mail:
		b = t.appendBody(t.appendIdentifyingFields(append(b, 'm'), &in), &in)
	default:
		b = t.appendBody(append(b, 't'), &in)
	}
	t.sha.Write(b)
	t.padded = t.sha.Sum(b[:0])
	id := Identity(t.padded)
	if doc.ID == "" && len(doc.Features) > 0 {
		b = t.padded
		for _, own := range slices.Compact(slices.Sorted(slices.Values(doc.Features))) {
			b = append(binary.AppendUvarint(b, uint64(len(own))), own...)
		}
		sum := sha256.Sum256(b)
		copy(id[store.ContentSize:], sum[:])
	}
	return id, in.Err()
}

// appendIdentifyingFields moves in past the header. Values lose their white
// space, since mail servers fold them again.
func (t *Tokenizer) appendIdentifyingFields(b []byte, in *mail.Input) []byte {
	window, _ := in.Peek()
	t.header.Parse(window)
	for _, name := range [...]string{"from", "to", "date", "message-id", "subject"} {
		value := t.header.Get(name)
		if name == "subject" {
			t.value = t.walker.AppendValue(t.value[:0], value)
			value = untagged(t.value)
		}
		for _, c := range value {
			if c > ' ' {
				b = append(b, c)
			}
		}
		b = append(b, '\n')
	}
	in.Skip(t.header.Size)
	return b
}

// appendBody appends the rest of in, line by line, passing b to the digest
// whenever it has grown large.
func (t *Tokenizer) appendBody(b []byte, in *mail.Input) []byte {
	const flushSize, shortLine = 16 << 10, 512
	breaks := 0 // line ends that are held back in case nothing follows
	for last := false; !last; {
		var window []byte
		window, last = in.Peek()
		if !last {
			if i := bytes.LastIndexByte(window, '\n'); i >= 0 {
				window = window[:i+1]
			}
		}
		in.Skip(len(window))
		// Without carriage returns, a message's lines stand as they are up to any ">From ".
		verbatim := t.settings.Kind == Mail && bytes.IndexByte(window, '\r') < 0
		for len(window) > 0 {
			line, ended := window, false
			if i := linesEnd(window, verbatim); i >= 0 {
				line, window, ended = window[:i], window[i+1:], true
			} else {
				window = nil
			}
			for len(line) > 0 && line[len(line)-1] == '\r' {
				line = line[:len(line)-1]
			}
			if t.settings.Kind == Text && !mail.IsASCII(line) {
				if !utf8.Valid(line) {
					line = []byte(readable(line))
				}
				line = norm.NFKC.Bytes(line)
			}
			if len(line) > 0 {
				if line[0] == '>' {
					if unquoted := bytes.TrimLeft(line, ">"); bytes.HasPrefix(unquoted, []byte("From ")) {
						line = unquoted
					}
				}
				for ; breaks > 0; breaks-- {
					b = append(b, '\n')
					if len(b) > flushSize {
						t.sha.Write(b)
						b = b[:0]
					}
				}
				if ended && len(line) < shortLine {
					b = append(b, line...)
				} else {
					t.sha.Write(b)
					t.sha.Write(line)
					b = b[:0]
				}
			}
			if ended {
				breaks++
			}
		}
	}
	return b
}

// linesEnd returns the offset of the first line feed in b, or -1. If many lines
// are wanted, it goes on as far as they need no change and the last is not blank.
func linesEnd(b []byte, many bool) int {
	first := bytes.IndexByte(b, '\n')
	if !many || first <= 0 {
		return first
	}
	rest := b[first:]
	if quoted := swar.IndexPair(rest, '>', 'F'); quoted >= 0 {
		rest = rest[:quoted]
	}
	return first + len(bytes.TrimRight(rest[:bytes.LastIndexByte(rest, '\n')], "\n"))
}
