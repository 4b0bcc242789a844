package eval

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// DefaultHamLoss is the share of ham that a tuned filter may lose, unless
// TuneOptions say otherwise.
const DefaultHamLoss = 0.001

const (
	occamFactor   = 3 // the least Bayes factor that overrules simplicity
	smoothingStep = 3 // how many times more, and less, smoothing is tried
)

// TuneOptions say what Tune may change, and what it aims for.
type TuneOptions struct {
	// Settings are where tuning starts. A method, language, smoothing or spam
	// cutoff that is set here is kept.
	Settings classifier.Settings

	// HamLoss is the share of ham that may be lost. 0 means DefaultHamLoss.
	HamLoss float64

	Seed uint64 // for documents that have to be shuffled
}

// A Tuning is what Tune found.
type Tuning struct {
	Setup                  // of the chosen candidate's online run
	Candidates []Candidate `json:"candidates"` // the simplest first

	// Cutoff is nil unless a class is named spam and its cutoff was left open.
	Cutoff *Cutoff `json:"cutoff,omitempty"`

	// Model has the chosen settings, and has learned all the documents.
	Model *classifier.Model `json:"-"`
}

// A Candidate is one choice of settings, and how it did online.
type Candidate struct {
	Name      string  `json:"name"`
	Method    string  `json:"method"`
	Language  string  `json:"language,omitempty"`
	Smoothing float64 `json:"smoothing"`

	// LogEvidence is the sum of ln P(truth), each before that document was
	// learned. LogBayesFactor is how far it is above the first candidate's.
	LogEvidence    float64 `json:"log_evidence"`
	LogBayesFactor float64 `json:"log_bayes_factor"`

	Accuracy Share `json:"accuracy"`
	Chosen   bool  `json:"chosen"`
}

// Tune runs the online protocol with a few choices of settings: those given,
// less and more smoothing unless the model chooses its own, stemming if the
// documents are in a language that has a stemmer, and the textbook method. It takes
// the first of them that the best does not beat by a Bayes factor of 3, and then
// picks the spam cutoff.
//
// It reads docs once, and closes them.
func Tune(docs iter.Seq2[corpus.Document, error], opts TuneOptions) (*Tuning, error) {
	loss := cmp.Or(opts.HamLoss, DefaultHamLoss)
	if !(loss > 0 && loss < 1) {
		return nil, fmt.Errorf("the share of ham to lose is %v: it must lie between 0 and 1, such as 0.001", loss)
	}
	var names []string
	sets, err := readFor(docs, opts.Settings, func(given classifier.Settings, first []corpus.Document) (choices []classifier.Settings) {
		names, choices = choicesFrom(given, languageOf(first, given.Kind))
		return choices
	})
	if err != nil {
		return nil, err
	}
	runs, err := runAll(sets, opts.Seed)
	if err != nil {
		return nil, err
	}

	t := new(Tuning)
	for i, run := range runs {
		t.Candidates = append(t.Candidates, Candidate{
			Name: names[i], Method: run.Method, Language: run.Language, Smoothing: run.smoothing,
			LogEvidence: run.logEvidence(), Accuracy: 1 - errorRate(run.Scores).Rate,
		})
	}
	chosen := choose(t.Candidates)
	run, set := runs[chosen], *sets[chosen]
	t.Setup = run.Setup
	if run.isSpamFilter() && opts.Settings.SpamCutoff == 0 {
		t.Cutoff = run.pickCutoff(loss)
		set.settings.SpamCutoff = t.Cutoff.SpamCutoff
	}
	if t.Model, err = set.train(set.rows); err != nil {
		return nil, err
	}
	return t, nil
}

// choicesFrom varies one at a time of the settings that were not given.
func choicesFrom(given classifier.Settings, language string) (names []string, choices []classifier.Settings) {
	vary := func(name string, change func(*classifier.Settings)) {
		settings := given
		change(&settings)
		names, choices = append(names, name), append(choices, settings)
	}
	vary("as is", func(*classifier.Settings) {})
	start, _ := given.Amend(classifier.Settings{}) // fills in the defaults of settings that were accepted
	choosesItsOwn := start.Smoothing == 0
	if given.Smoothing == 0 && !choosesItsOwn {
		vary("less smoothing", func(s *classifier.Settings) { s.Smoothing = rounded(start.Smoothing/smoothingStep, math.Round) })
		vary("more smoothing", func(s *classifier.Settings) { s.Smoothing = rounded(start.Smoothing*smoothingStep, math.Round) })
	}
	if given.Language == "" && language != "" {
		vary("stemming", func(s *classifier.Settings) { s.Language = language })
	}
	if given.Method == "" {
		vary("textbook", func(s *classifier.Settings) { s.Method = classifier.Textbook })
	}
	return names, choices
}

// rounded keeps two significant digits of a number from 0 to 100.
func rounded(x float64, round func(float64) float64) float64 {
	scale := math.Pow10(1 - int(math.Floor(math.Log10(x))))
	return round(x*scale) / scale
}

// runAll runs the online protocol on each set, in one order. Documents that are
// sorted by class are shuffled, since always repeating the last label would be
// the best way to predict them.
func runAll(sets []*Set, seed uint64) ([]*Run, error) {
	order := sets[0].naturalOrder()
	if sets[0].inBlocks(sets[0].sequence(order, seed)) {
		order = Shuffled
	}
	runs := make([]*Run, len(sets))
	return runs, sets[0].forEachModel(len(sets), func(i int) (err error) {
		if runs[i], err = sets[i].Online(order, seed); err == nil {
			runs[i].smoothing = runs[i].model.Info().Smoothing
			runs[i].model = nil // which frees its memory
		}
		return err
	})
}

// choose fills in the Bayes factors, and applies Occam's razor.
func choose(candidates []Candidate) int {
	best := math.Inf(-1)
	for i, c := range candidates {
		candidates[i].LogBayesFactor = c.LogEvidence - candidates[0].LogEvidence
		best = max(best, c.LogEvidence)
	}
	chosen := slices.IndexFunc(candidates, func(c Candidate) bool { return best-c.LogEvidence < math.Log(occamFactor) })
	candidates[chosen].Chosen = true
	return chosen
}
