package classifier_test

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

// An oracle is the default method as docs/method.md gives it, written as plainly
// as possible. It takes the constants and the calibration from the model.
type oracle struct {
	store.Head
	classes []string
	learned int
	counts  [2]map[column]map[tokenize.Feature]float64
	weights [2]map[string]float64
}

type column struct {
	class   string
	against bool
}

// times returns how many features each of a zone's stands for, and their sum.
func (o *oracle) times(zone int, r *tokenize.Reading) (each []float64, sum float64) {
	for i := range r.Features[zone] {
		each = append(each, 1)
		if zone == store.Header && i >= len(r.Features[zone])-r.Traits {
			each[i] = o.Method.TraitWeight
		}
		sum += each[i]
	}
	return each, sum
}

func (o *oracle) evidence(zone int, class string, r *tokenize.Reading) float64 {
	vocabulary := map[tokenize.Feature]float64{}
	for _, counts := range o.counts[zone] {
		maps.Copy(vocabulary, counts)
	}
	z := o.Method.Zones[zone]
	alpha := o.Smoothing() * z.Smoothing
	likelihood := func(c column) func(tokenize.Feature) float64 {
		total := 0.0
		for _, count := range o.counts[zone][c] {
			total += count
		}
		return func(f tokenize.Feature) float64 {
			return (o.counts[zone][c][f] + alpha) / (total + alpha*float64(len(vocabulary)))
		}
	}
	pFor, pAgainst := likelihood(column{class, false}), likelihood(column{class, true})
	sum, n := 0.0, 0.0
	times, _ := o.times(zone, r)
	for i, f := range r.Features[zone] {
		if _, known := vocabulary[f]; known {
			sum, n = sum+times[i]*math.Log(pFor(f)/pAgainst(f)), n+times[i]
		} else {
			n += times[i] * o.Method.Unknown
		}
	}
	if len(o.classes) == 2 {
		sum /= 2
	}
	n += o.Method.Other * float64(len(r.Features[1-zone]))
	return z.Gain / math.Pow(n+z.Offset, 1-o.Method.Slack) * sum
}

func (o *oracle) probabilities(score func(class string) float64) map[string]float64 {
	p, sum := map[string]float64{}, 0.0
	for _, class := range o.classes {
		p[class] = math.Exp(score(class))
		sum += p[class]
	}
	for class := range p {
		p[class] /= sum
	}
	return p
}

func (o *oracle) bias(zone int, class string) float64 {
	return o.Method.Share * math.Log(1+o.weights[zone][class])
}

// learn returns the weight that it added for the label.
func (o *oracle) learn(label string, r *tokenize.Reading, progress float64) (added float64) {
	m, k, features := o.Method, float64(len(o.classes)), r.Features
	temper := math.Pow((float64(o.learned)/k+10)/1000, m.Growth)
	var before [2]map[string]float64
	for zone := range before {
		before[zone] = o.probabilities(func(c string) float64 {
			score := o.bias(zone, c) + temper*(o.evidence(zone, c, r)+m.Joint*o.evidence(1-zone, c, r))
			if c == label {
				return score - m.Margin
			}
			return score
		})
	}
	for zone, all := range before {
		p, e := all[label], m.Noise
		_, length := o.times(zone, r)
		length += m.Other * float64(len(features[1-zone]))
		w := (p*(1-e)/(p*(1-e)+(1-p)*e/(k-1)) - p) * math.Pow(300/(length+20), m.Length) * (1 - m.Decay*progress)
		add := func(c column, w float64) float64 {
			if w < 0.01 || len(features[zone]) == 0 {
				return 0
			}
			if o.counts[zone][c] == nil {
				o.counts[zone][c] = map[tokenize.Feature]float64{}
			}
			w = math.Round(w*256) / 256
			for _, f := range features[zone] {
				o.counts[zone][c][f] += w
			}
			return w
		}
		own := add(column{label, false}, w)
		o.weights[zone][label] += own
		added += own
		rivals := slices.DeleteFunc(slices.Clone(o.classes), func(c string) bool { return c == label })
		slices.SortStableFunc(rivals, func(a, b string) int { return cmp.Compare(all[b], all[a]) })
		rivals = rivals[:min(m.Rivals, len(rivals))]
		whole := 1 - p
		if m.Balanced {
			whole = 0
			for _, rival := range rivals {
				whole += all[rival]
			}
		}
		for _, rival := range rivals {
			add(column{rival, true}, w*all[rival]/whole)
		}
	}
	return added
}

func (o *oracle) refit(docs []labelled, tokenizer *tokenize.Tokenizer) {
	passes := 1
	if o.Settings.Kind == string(classifier.Text) {
		passes = 4
	}
	weights := make([]float64, len(docs))
	for step := range passes * len(docs) {
		i := step % len(docs)
		o.learned = min(step, len(docs))
		if step < len(docs) || weights[i] >= 0.8 {
			weights[i] += o.learn(docs[i].label, testkit.Must(tokenizer.Read(docs[i].doc)), float64(step)/float64(passes*len(docs)))
		}
	}
}

func (o *oracle) classify(r *tokenize.Reading) map[string]float64 {
	return o.probabilities(func(c string) float64 {
		header := o.Method.HeaderWeight * o.evidence(store.Header, c, r)
		if bound := o.Method.HeaderBound / 2; bound > 0 {
			header = bound * math.Tanh(header/bound)
		}
		score := o.Sharpness * (o.bias(store.Body, c) + o.evidence(store.Body, c, r) + header)
		if c == o.classes[1] {
			score += o.Shift
		}
		return score
	})
}

func TestTheDefaultMethodEqualsNaiveCode(t *testing.T) {
	for kind, many := range map[tokenize.Kind]string{classifier.Mail: "a b c d e", classifier.Text: "a b c d e f g"} {
		for _, classes := range [][]string{{"a", "b"}, strings.Fields(many)} {
			docs, tokenizer := some(8, classes...), testkit.Must(tokenize.New(tokenize.Settings{Kind: kind}))
			m := trained(classifier.Settings{Kind: kind}, docs...)
			o := oracle{Head: store.Of(m).Snapshot().Head, classes: classes}
			for zone := range o.counts {
				o.counts[zone], o.weights[zone] = map[column]map[tokenize.Feature]float64{}, map[string]float64{}
			}
			slices.SortFunc(docs, func(a, b labelled) int {
				x, y := testkit.Must(tokenizer.Identity(a.doc)), testkit.Must(tokenizer.Identity(b.doc))
				return bytes.Compare(x[:], y[:])
			})
			o.refit(docs, tokenizer)
			for _, doc := range []classifier.Document{message("a", 1e6), message("b", 1e6), message("unseen", 1)} {
				result := testkit.Must(m.Classify(doc))
				for class, want := range o.classify(testkit.Must(tokenizer.Read(doc))) {
					if got := result.LogProbability(class); !near(got, math.Log(want), 1e-9) {
						t.Errorf("%s, %d classes: ln P(%s) is %v, want %v", kind, len(classes), class, got, math.Log(want))
					}
				}
			}
		}
	}
}

// These change with the constants, the features or the calibration. Models that
// are stored keep the first, but the others need a new tokenize.Version.
func TestTheDefaultScoresArePinned(t *testing.T) {
	for kind, want := range map[tokenize.Kind]float64{classifier.Mail: 3.3917968, classifier.Text: 2.5416325} {
		m := trained(classifier.Settings{Kind: kind}, some(30, ham, spam)...)
		if got := testkit.Must(m.Classify(message(spam, 1e6))).LogOdds(); !near(got, want, 1e-6) {
			t.Errorf("%s: got %.7f, want %.7f", kind, got, want)
		}
	}
}
