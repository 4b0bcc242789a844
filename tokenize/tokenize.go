// Package tokenize turns a mail message or a text into hashed features, and
// gives it an identity that its various stored forms share.
//
// No charset is ever guessed: text is read in the charset that it declares,
// else as UTF-8, and a byte that is not UTF-8 is its Latin-1 character.
package tokenize

import (
	"cmp"
	"fmt"
	stdhash "hash"
	"slices"
	"strings"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/markup"
	"github.com/chaff/chaff/internal/store"
)

// Version changes when the features of some document do. Models record it
// with each document, and refresh the document when they meet it again.
const Version = 2

// Limits on what is read of one document. Going past one is itself a feature.
const (
	maxText       = 1 << 20  // bytes of visible text, and of link targets
	maxHeaderText = 64 << 10 // bytes of header values
	maxFeatures   = 1 << 20  // in a zone, with repeats
)

// maxOpening is how many of a body's features are kept in order: some 200 words.
const maxOpening = 7 * store.Stretch

// mailPhrases is how many words of a message, from its subject on, yield
// phrases. Those gain most of what all would, and all would triple a model.
const mailPhrases = 20

// Settings say how documents are read.
type Settings struct {
	Kind Kind

	// Textbook makes the features the lower-cased runs of letters and digits,
	// each as often as it occurs, all in the body zone.
	Textbook bool

	// Language, if it is not empty, is the language in which words are
	// stemmed: one of Languages.
	Language string
}

// Features lists a document's features in each zone. Each occurs once, except
// under Settings.Textbook.
type Features = [Zones][]Feature

// A Reading is all that a model judges a document by.
type Reading struct {
	Features Features

	// The body's first Opening features are in the order in which a reader meets
	// them, and its last Doubtful ones are only in text that may go unseen. The
	// header's last Traits ones are facts about a whole message, or the grams of a text.
	// Version 1 lacked those.
	Opening, Doubtful, Traits int

	// Hashes of the From address, unless that is in doubt, and of the Message-ID
	// that its message answers. Each is 0 if there is none.
	Sender, Parent Feature

	GTUBE     bool // it holds that string, unencoded
	Forwards  bool // it has a message attached
	Automatic bool // a list or a program sent it
}

// A Tokenizer finds features. It keeps its buffers between documents, so it
// soon stops allocating, and must be used by one goroutine at a time.
type Tokenizer struct {
	settings Settings
	reading  Reading
	found    Features           // so far
	grams    []Feature          // of a text, with repeats
	names    map[Feature]string // not nil while describing

	// What scan is reading.
	style
	out          []Feature // found[zone]
	bare         bool      // words are neither stemmed nor described
	previousText string    // only while describing
	lastScript   script    // what look-alike letters have lately turned out to be

	phrasesLeft, headerLeft int
	textEnd                 int // where the features of the shown text end, and those of its links begin
	excess                  mail.Excess

	// The features of text that may be unseen, with repeats, and the limits on text.
	doubtful                     []Feature
	doubtfulPhrases              int
	sureText, doubtfulText       budget
	linksLeft, doubtfulLinksLeft int

	walker mail.Walker
	header mail.Header
	sha    stdhash.Hash
	html   markup.Reader
	layout layout
	sender sender
	stems  stemmer
	fields fieldCache
	runes  *runeCache
	kinds  byteKinds
	seen   featureSet

	padded, value, lower, clean, spare, folded, links, turned, spaced []byte
}

// Validate says what is wrong with the settings, if anything.
func (s Settings) Validate() error {
	if s.Kind != Mail && s.Kind != Text {
		return fmt.Errorf("unknown kind %q: use %s or %s", s.Kind, Mail, Text)
	}
	if s.Language != "" && !slices.Contains(Languages(), s.Language) {
		return fmt.Errorf("no stemmer for %q: use one of %s, or leave the language out", s.Language, strings.Join(Languages(), ", "))
	}
	return nil
}

// New returns a Tokenizer, unless the settings are not valid.
func New(s Settings) (*Tokenizer, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	t := &Tokenizer{settings: s, stems: newStemmer(s.Language)}
	t.kinds.fill()
	return t, nil
}

// Read returns the reading of doc, which is valid until the next call. It fails
// only if doc.Large cannot be read or doc.Digest does not fit.
func (t *Tokenizer) Read(doc Document) (*Reading, error) {
	if doc.Digest != nil {
		return &t.reading, cmp.Or(t.accept(doc.Digest), (*store.Reading)(&t.reading).Unpack(doc.Digest.Packed))
	}
	return &t.reading, t.open(doc, t.read)
}

// Features returns the features of doc's reading.
func (t *Tokenizer) Features(doc Document) (Features, error) {
	reading, err := t.Read(doc)
	return reading.Features, err
}

// open calls use with a document as its author wrote it. Every document that is
// judged, learned or forgotten comes this way, so that all three agree on it.
func (t *Tokenizer) open(doc Document, use func(Document) error) (err error) {
	if t.settings.Kind == Mail {
		err = mail.Original(mail.Message{Data: doc.Data, Large: doc.Large}, func(original mail.Message) error {
			doc.Data, doc.Large = original.Data, original.Large
			return use(doc)
		})
	} else {
		err = use(doc)
	}
	if err != nil {
		return fmt.Errorf("reading the document: %w", err)
	}
	return nil
}

func (t *Tokenizer) read(doc Document) error {
	for zone := range t.found {
		t.found[zone] = t.found[zone][:0]
	}
	t.resetBody()
	t.sender.reset()
	t.reading = Reading{}
	t.headerLeft = maxHeaderText
	t.excess, t.lastScript = 0, undecided
	var err error
	if t.settings.Kind == Mail {
		t.phrasesLeft = mailPhrases
		err = t.readMail(doc)
	} else {
		err = t.readText(doc)
	}
	if err != nil {
		return err
	}
	t.finish(doc.Features)
	t.reading.GTUBE, err = holdsGTUBE(doc)
	return err
}

// finish makes the reading of the features that were found and the caller's own.
func (t *Tokenizer) finish(own []string) {
	for zone, found := range t.found {
		if len(found) > maxFeatures {
			t.found[zone], t.excess = found[:maxFeatures], t.excess|mail.TextTooLarge
		}
	}
	text := t.found[Body][:min(len(t.found[Body]), t.textEnd)]
	plain := len(t.found[Header])
	t.addTraits(text)
	t.found[Header] = append(t.found[Header], t.grams...)
	for i, fact := range [...]string{"too deep", "too many parts", "header too large", "text too large"} {
		if t.excess>>i&1 != 0 {
			t.addFact(fact)
		}
	}
	for _, f := range own[:min(len(own), maxFeatures/4)] {
		t.add(Body, callerKey, hash([]byte(f)), "", []byte(f))
	}
	sure := len(t.found[Body])
	t.found[Body] = append(t.found[Body], t.doubtful[:min(len(t.doubtful), maxFeatures/2)]...)
	if !t.settings.Textbook {
		t.found[Body], sure = t.distinct(t.found[Body], sure)
		t.found[Header], plain = t.distinct(t.found[Header], plain)
	}
	r := &t.reading
	r.Features, r.Doubtful, r.Traits = t.found, len(t.found[Body])-sure, len(t.found[Header])-plain
	if t.settings.Kind == Mail && !t.settings.Textbook {
		r.Opening = min(sure, maxOpening)
	}
}

// ReadNamed is like Read, and also returns each feature as readable text.
func (t *Tokenizer) ReadNamed(doc Document) (*Reading, map[Feature]string, error) {
	t.names = map[Feature]string{}
	defer func() { t.names = nil }()
	reading, err := t.Read(doc)
	return reading, t.names, err
}

// Describe is like Features, and also returns each feature as readable text.
func (t *Tokenizer) Describe(doc Document) (Features, map[Feature]string, error) {
	reading, names, err := t.ReadNamed(doc)
	return reading.Features, names, err
}

func (t *Tokenizer) readText(doc Document) error {
	var in mail.Input
	in.Reset(doc.Data, doc.Large)
	text, _ := in.Peek()
	t.scan(t.allowSure(t.inReadingOrder(text)), style{context: context{phrases: maxText, gramsLeft: gramWords}})
	t.grams = t.grams[:t.gramsFound]
	return in.Err()
}

// readBody scans text that a person reads, as far as the limit allows.
func (t *Tokenizer) readBody(text []byte) {
	t.phrasesLeft = t.scan(t.allowSure(text), style{context: context{phrases: t.phrasesLeft}})
}

// allow returns as much of text as a budget has left, and notes any excess.
func (t *Tokenizer) allow(text []byte, left *int, excess mail.Excess) []byte {
	if len(text) > *left {
		text, t.excess = text[:*left], t.excess|excess
	}
	*left -= len(text)
	return text
}

// add records a feature that is no word, and so is none of the textbook's
// unless the caller gave it. It is described by its label and pieces.
func (t *Tokenizer) add(zone Zone, key, h uint64, label string, pieces ...[]byte) {
	if t.settings.Textbook && key != callerKey || len(t.found[zone]) > 2*maxFeatures {
		return
	}
	f := feature(h, key, zone)
	t.found[zone] = append(t.found[zone], f)
	if t.names != nil {
		for _, piece := range pieces {
			label += readable(piece)
		}
		t.describe(f, label)
	}
}

func (t *Tokenizer) addFact(fact string) {
	t.add(Body, factKey, hash([]byte(fact)), "message: ", []byte(fact))
}

func (t *Tokenizer) describe(f Feature, name string) {
	if _, ok := t.names[f]; !ok {
		t.names[f] = name
	}
}

// distinct drops the repeats from features, in place and keeping their order,
// and says how many of those before a mark are left.
func (t *Tokenizer) distinct(features []Feature, mark int) (_ []Feature, marked int) {
	t.seen.reset(len(features))
	marked = t.seen.copyNew(features, features[:mark])
	return features[:marked+t.seen.copyNew(features[marked:], features[mark:])], marked
}
