package classifier

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// The kinds of document.
const (
	Mail = tokenize.Mail
	Text = tokenize.Text
)

// The methods.
const (
	// Default counts each feature once a document, by how much the document
	// surprised the model.
	Default = "default"
	// Textbook is multinomial naive Bayes with add-one smoothing.
	Textbook = store.Textbook
)

// Defaults and bounds of the settings.
const (
	defaultSpamCutoff = 0.99
	defaultHamCutoff  = 0.2

	// One of two classes always has a half, so it needs more to be the verdict.
	defaultMinProbability, defaultMinOfTwo = 0.5, 0.6

	minSmoothing, maxSmoothing = 0.001, 1000

	defaultMaxSize = 256_000_000
	minMaxSize     = 100_000
	maxMaxSize     = 4_000_000_000 // offsets in a model have 32 bits
)

// MaxColumnsSize is the limit on Settings.TextColumns, in bytes.
const MaxColumnsSize = 1000

// Settings are stored in a model. In each, the zero value means the default.
// Kind, Method and Language are fixed when the model is created.
type Settings struct {
	Kind     tokenize.Kind // Mail by default
	Method   string        // Default or Textbook
	Language string        // in which words are stemmed; none by default

	// Smoothing is added to every count. By default a model of text chooses its own.
	Smoothing float64

	// The verdict is Spam from this probability of spam up, and Ham up to this
	// one. With other classes, it is Unsure below MinProbability, whose default
	// depends on their number: see Info.
	SpamCutoff, HamCutoff, MinProbability float64

	// MaxSize caps the size of the model's file in bytes. The model forgets
	// its least useful documents to stay within it.
	MaxSize int64

	// TextColumns names the columns of a table that held the texts, with tabs between
	// them. Package corpus sets it, and looks for them in other tables.
	TextColumns string
}

// withDefaults fills in the zero values, but for those that depend on what is learned.
func (s Settings) withDefaults() Settings {
	s.Kind, s.Method = cmp.Or(s.Kind, Mail), cmp.Or(s.Method, Default)
	s.Smoothing = cmp.Or(s.Smoothing, defaultSmoothing(s))
	s.SpamCutoff, s.HamCutoff = cmp.Or(s.SpamCutoff, defaultSpamCutoff), cmp.Or(s.HamCutoff, defaultHamCutoff)
	s.MaxSize = cmp.Or(s.MaxSize, defaultMaxSize)
	return s
}

func (s Settings) stored() store.Settings {
	return store.Settings{
		Kind: string(s.Kind), Method: s.Method, Language: s.Language, Smoothing: s.Smoothing,
		SpamCutoff: s.SpamCutoff, HamCutoff: s.HamCutoff, MinProbability: s.MinProbability, MaxSize: s.MaxSize, TextColumns: s.TextColumns,
	}
}

func settingsOf(s store.Settings) Settings {
	return Settings{tokenize.Kind(s.Kind), s.Method, s.Language, s.Smoothing, s.SpamCutoff, s.HamCutoff, s.MinProbability, s.MaxSize, s.TextColumns}
}

func (s Settings) reading() tokenize.Settings {
	return tokenize.Settings{Kind: s.Kind, Textbook: s.Method == Textbook, Language: s.Language}
}

// Validate says what is wrong with settings whose defaults are filled in.
func (s Settings) Validate() error {
	switch {
	case s.Method != Default && s.Method != Textbook:
		return fmt.Errorf("unknown method %q: use %s or %s", s.Method, Default, Textbook)
	case s.Smoothing != defaultSmoothing(s) && !(s.Smoothing >= minSmoothing && s.Smoothing <= maxSmoothing):
		return fmt.Errorf("the smoothing is %v: it must be from %v to %v", s.Smoothing, minSmoothing, maxSmoothing)
	case !isProbability(s.SpamCutoff) || !isProbability(s.HamCutoff) || s.MinProbability != 0 && !isProbability(s.MinProbability):
		return errors.New("a cutoff is a probability: it must lie between 0 and 1, such as 0.99")
	case s.SpamCutoff < 0.5 || s.HamCutoff > 0.5:
		return fmt.Errorf("the ham cutoff is %v and the spam cutoff %v: both are probabilities of spam, and 0.5 must lie between them", s.HamCutoff, s.SpamCutoff)
	case s.MaxSize < minMaxSize || s.MaxSize > maxMaxSize:
		return fmt.Errorf("the size cap is %d bytes: it must be from 100 kB to 4 GB", s.MaxSize)
	case len(s.TextColumns) > MaxColumnsSize:
		return fmt.Errorf("the names of the text columns are over %d bytes long", MaxColumnsSize)
	}
	return s.reading().Validate()
}

func isProbability(p float64) bool { return p > 0 && p < 1 }

// Amend returns the settings of a model after those in changes that are not
// zero have been applied, or says why they cannot be.
func (s Settings) Amend(changes Settings) (Settings, error) {
	s = s.withDefaults()
	for _, fixed := range [...]struct{ name, is, want string }{
		{"kind", string(s.Kind), string(changes.Kind)},
		{"method", s.Method, changes.Method},
		{"language", cmp.Or(s.Language, "none"), changes.Language},
	} {
		if fixed.want != "" && fixed.want != fixed.is {
			return s, fmt.Errorf("the model's %s is %s and cannot become %s: leave that setting out, or train a new model", fixed.name, fixed.is, fixed.want)
		}
	}
	s.Smoothing, s.MaxSize = cmp.Or(changes.Smoothing, s.Smoothing), cmp.Or(changes.MaxSize, s.MaxSize)
	s.SpamCutoff, s.HamCutoff = cmp.Or(changes.SpamCutoff, s.SpamCutoff), cmp.Or(changes.HamCutoff, s.HamCutoff)
	s.MinProbability, s.TextColumns = cmp.Or(changes.MinProbability, s.MinProbability), cmp.Or(changes.TextColumns, s.TextColumns)
	return s, s.Validate()
}
