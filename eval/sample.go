package eval

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"unicode/utf8"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// Bounds on the text that a Set keeps.
const (
	samplePerClass = 200      // documents
	sampleEach     = 32 << 10 // bytes from the start of each
	sampleTotal    = 32 << 20 // bytes
	titleLength    = 80       // characters
)

// A sample keeps the text of some documents of each class, drawn evenly from
// all of them. Features are hashes, and only a text can name them.
type sample struct {
	classes map[string]*reservoir // by their keys
	size    int
	random  *rand.Rand
}

type reservoir struct {
	offered int
	docs    []classifier.Document
}

func newSample() *sample {
	return &sample{classes: map[string]*reservoir{}, random: seeded(0)}
}

func seeded(seed uint64) *rand.Rand {
	const stream = 0x6368616666 // "chaff"; another would change every seed's folds
	return rand.New(rand.NewPCG(seed, stream))
}

// of returns nil if the class has no documents.
func (s *sample) of(class string) *reservoir { return s.classes[store.LabelKey(class)] }

func (s *sample) offer(doc corpus.Document) {
	key := store.LabelKey(doc.Label)
	r := s.classes[key]
	if r == nil {
		r = new(reservoir)
		s.classes[key] = r
	}
	r.offered++
	// A class gets more than a few places only while half the room is free, so
	// that the classes that are read last still get some.
	place := len(r.docs)
	if place == samplePerClass || s.size > sampleTotal || s.size > sampleTotal/2 && place >= samplePerClass/10 {
		place = s.random.IntN(r.offered)
		if place >= len(r.docs) || s.size > sampleTotal {
			return
		}
	} else {
		r.docs = append(r.docs, classifier.Document{})
	}
	text := bytes.Clone(opening(doc))
	s.size += len(text) - len(r.docs[place].Data)
	r.docs[place] = classifier.Document{Data: text, Features: doc.Features}
}

// opening returns the start of a document.
func opening(doc corpus.Document) []byte {
	head := doc.Head()
	return head[:min(len(head), sampleEach)]
}

// titleOf returns a message's subject or a text's first words, on one line.
func titleOf(doc corpus.Document, kind tokenize.Kind) string {
	text := opening(doc)
	if kind == tokenize.Mail {
		header := mail.Header{Fields: make([]mail.Field, 0, 32)}
		header.Parse(text)
		if subject := header.Get("subject"); len(subject) > 0 {
			text = new(mail.Decoder).AppendValue(nil, subject)
		} else {
			text = text[min(header.Size, len(text)):]
		}
	}
	start := text[:min(len(text), (utf8.UTFMax+1)*titleLength)] // with room for spaces that collapse
	return shorten(strings.Join(strings.Fields(string(start)), " "), titleLength)
}

// shorten returns at most length characters of s, in valid UTF-8.
func shorten(s string, length int) string {
	runes := []rune(s)
	if len(runes) > length {
		runes = append(runes[:length-1], '…')
	}
	return string(runes)
}
