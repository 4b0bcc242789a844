package eval

import (
	"math"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

// A fair coin is the simpler model, and one with 0.3 for heads its rival.
func TestOccamsRazor(t *testing.T) {
	for _, c := range []struct {
		heads, tosses, factor float64
		chosen                int
	}{{3, 10, 2.28, 0}, {11, 20, 0.075, 0}, {6, 20, 5.18, 1}} {
		coin := func(p float64) Candidate {
			return Candidate{LogEvidence: c.heads*math.Log(p) + (c.tosses-c.heads)*math.Log(1-p)}
		}
		coins := []Candidate{coin(0.5), coin(0.3)}
		if got := choose(coins); got != c.chosen || !coins[got].Chosen || coins[1-got].Chosen {
			t.Errorf("%v heads in %v: chose %d of %+v", c.heads, c.tosses, got, coins)
		}
		near(t, "the Bayes factor", math.Exp(coins[1].LogBayesFactor), c.factor, c.factor/200)
	}
}

func TestEvidenceIsTheOnlineLogLikelihood(t *testing.T) {
	docs := table(150, 0.3, "a", "b", "c")
	tuning := testkit.Must(Tune(each(docs), TuneOptions{Settings: asText()}))
	if len(tuning.Candidates) != 2 || tuning.Cutoff != nil {
		t.Fatalf("got %+v", tuning)
	}
	for _, c := range tuning.Candidates {
		settings := classifier.Settings{Kind: tokenize.Text, Method: c.Method}
		m := testkit.Must(testkit.Must(testkit.Must(Read(each(docs), settings)).Online("", 0)).Metrics())
		near(t, "the evidence for "+c.Name, c.LogEvidence, -150*m.LogLoss, 1e-9)
		if info := tuning.Model.Info(); c.Chosen && (info.Settings.Method != c.Method || info.Smoothing != c.Smoothing || info.Documents["a"] != 50) {
			t.Errorf("%+v was chosen, but the model is %+v", c, info)
		}
	}
}

func TestTuneKeepsWhatIsGivenAndShufflesWhatIsSorted(t *testing.T) {
	given := classifier.Settings{Kind: tokenize.Text, Method: classifier.Default, Smoothing: 2, SpamCutoff: 0.9}
	tuning := testkit.Must(Tune(each(sortedByClass(table(60, 0.5, "ham", "spam"))), TuneOptions{Settings: given}))
	if got := tuning.Model.Info().Settings; len(tuning.Candidates) != 1 || got.Smoothing != 2 || got.SpamCutoff != 0.9 || tuning.Order != Shuffled {
		t.Errorf("got %+v with %+v", tuning, got)
	}
}

func TestLanguageIsGuessedFromStopWords(t *testing.T) {
	for text, want := range map[string]string{
		"The parcel was left at the door of our house": "english",
		"Le colis est devant la porte de notre maison": "french",
		"Он оставил посылку у двери, и мы ее не нашли": "russian",
		"包裹放在门口": "",
	} {
		if got := languageOf([]corpus.Document{labelled("a", text)}, tokenize.Text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestCutoffKeepsToTheRate(t *testing.T) {
	docs := table(1200, 0.25, "ham", "ham", "spam")
	tune := func(loss float64) *Tuning {
		return testkit.Must(Tune(each(docs), TuneOptions{Settings: classifier.Settings{Kind: tokenize.Text, Method: classifier.Default, Smoothing: 1}, HamLoss: loss}))
	}
	loose, strict, impossible := tune(0.05), tune(0.01), tune(0.0001)
	for _, tuning := range []*Tuning{loose, strict} {
		c := tuning.Cutoff
		if !c.Supported || c.HamLost.Rate >= c.HamLoss || tuning.Model.Info().Settings.SpamCutoff != c.SpamCutoff {
			t.Errorf("got %+v", c)
		}
		fresh := textSet(table(3000, 0.25, "ham", "ham", "spam"))
		later := &Run{Scores: make([]Score, 3000)}
		if err := newScorer(tuning.Model, fresh.classes).scoreAll(fresh, upTo(3000), later.Scores); err != nil {
			t.Fatal(err)
		}
		if lost := later.spamErrors(0, func(s Score) bool { return s.Verdict == classifier.Spam }).HamLost; lost.Low > c.HamLoss {
			t.Errorf("tuned for %v, the model lost %v of new ham", c.HamLoss, lost)
		}
	}
	if loose.Cutoff.SpamCutoff >= strict.Cutoff.SpamCutoff || loose.Cutoff.SpamMissed.Count >= strict.Cutoff.SpamMissed.Count {
		t.Errorf("5%% gave %+v, and 1%% %+v", loose.Cutoff, strict.Cutoff)
	}
	c, standard := impossible.Cutoff, testkit.Must(classifier.New(asText())).Info().Settings.SpamCutoff
	if c.Supported || !strings.Contains(c.Caveat, "too little ham") || c.HamLost.Count > 0 || c.SpamCutoff < standard {
		t.Errorf("with too little ham: %+v", c)
	}
}

func TestHamBeyondEveryCutoff(t *testing.T) {
	docs := table(100, 1, "ham", "spam")
	docs = append(docs, labelled("ham", strings.Repeat(string(docs[1].Data)+" ", 20)))
	run := testkit.Must(testkit.Must(Read(each(docs), classifier.Settings{Kind: tokenize.Text, Method: classifier.Textbook})).Online(AsGiven, 0))
	if c := run.pickCutoff(0.001); c.Supported || !strings.Contains(c.Caveat, "mislabelled") || c.HamLost.Count != 1 || c.SpamCutoff >= 1 {
		t.Errorf("got %+v", c)
	}
}

func TestHamNeededIsWhereALossBecomesAffordable(t *testing.T) {
	for _, loss := range []float64{0.3, 0.01, 0.001} {
		if n := int(hamNeeded(loss)); mostLost(n, loss) != 0 || mostLost(n-1, loss) != -1 {
			t.Errorf("%v: %d ham afford %d, and one fewer %d", loss, n, mostLost(n, loss), mostLost(n-1, loss))
		}
	}
}

func TestCutoffsAreRoundedUp(t *testing.T) {
	near(t, "the cutoff for 0.98765", cutoffAt(logit(0.98765)), 0.988, 0)
	for logOdds := 0.0; logOdds < math.Log(maxCutoffOdds); logOdds += 0.013 {
		near(t, "the log odds gained", logit(cutoffAt(logOdds))-logOdds, 0.06, 0.0602)
	}
}
