package spam

import (
	"bytes"
	"fmt"
	"math"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/mail"
)

// The scale of Judgement.Points.
const (
	Required  = 5.0  // spam has at least this many points, and nothing else has
	MaxPoints = 50.0 // points lie between this and its negative
)

// GTUBE is the string by which mail filters are tested. A message that holds
// it, unencoded, is spam whatever the model says.
const GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN" + gtubeCore + "EMAIL*C.34X"

// gtubeCore starts with a byte that is rare in mail, and is short enough for
// the fastest form of bytes.Index.
const gtubeCore = "*GTUBE-STANDARD-ANTI-UBE-TEST-"

// A Judgement says whether a message is spam.
type Judgement struct {
	Verdict     string  // classifier.Spam, classifier.Unsure, or another class such as classifier.Ham
	Reason      string  // why it is unsure, or that it is the test message; otherwise empty
	Probability float64 // of spam

	// Points is Required at the model's spam cutoff, and one more each time
	// that the odds of spam grow by a factor of e. It has one decimal.
	Points float64

	// Result is what the model said, which GTUBE does not change.
	Result classifier.Result
}

// IsSpam reports whether the verdict is spam.
func (j Judgement) IsSpam() bool { return j.Verdict == classifier.Spam }

// Judge classifies a message as it was before any stamp.
func Judge(model Classifier, message classifier.Document, priors ...classifier.Prior) (j Judgement, err error) {
	err = Unstamped(message, func(original classifier.Document) error {
		result, err := model.Classify(original, priors...)
		j = judgementOf(result)
		return err
	})
	if err != nil {
		return Judgement{}, err
	}
	test, err := holdsGTUBE(message)
	if err != nil {
		return Judgement{}, fmt.Errorf("reading the message: %w", err)
	}
	if test {
		j.Verdict, j.Reason, j.Probability, j.Points = classifier.Spam, "it holds the GTUBE test string", 1, MaxPoints
	}
	return j, nil
}

func judgementOf(r classifier.Result) Judgement {
	j := Judgement{Verdict: r.Verdict(), Reason: r.Reason(), Probability: r.Probability(classifier.Spam), Result: r}
	margin := r.SpamMargin()
	if math.IsInf(margin, -1) && r.LogOdds() == 0 {
		j.Probability = 0.5 // with fewer than two classes, nothing was compared
	}
	j.Points = points(margin, j.IsSpam())
	return j
}

// points keeps to the verdict's side of Required, because some clients compare
// the two and ignore the verdict.
func points(margin float64, spam bool) float64 {
	if math.IsInf(margin, -1) {
		return 0
	}
	low, high := -10*MaxPoints, 10*Required-1
	if spam {
		low, high = 10*Required, 10*MaxPoints
	}
	tenths := int(min(max(math.Floor(10*(Required+margin)), low), high))
	return float64(tenths) / 10
}

func holdsGTUBE(message classifier.Document) (bool, error) {
	var in mail.Input
	in.Reset(message.Data, message.Large)
	for {
		window, last := in.Peek()
		if bytes.Contains(window, []byte(gtubeCore)) && bytes.Contains(window, []byte(GTUBE)) {
			return true, nil
		}
		if last {
			return false, in.Err()
		}
		in.Skip(len(window) - len(GTUBE))
	}
}
