package classifier_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
)

func words(d labelled) []string {
	return strings.FieldsFunc(strings.ToLower(string(d.doc.Data)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// naiveBayes is the textbook, written as plainly as possible.
func naiveBayes(training []labelled, doc labelled) map[string]float64 {
	documents, totals, counts, vocabulary := map[string]float64{}, map[string]float64{}, map[[2]string]float64{}, map[string]bool{}
	for _, d := range training {
		documents[d.label]++
		for _, word := range words(d) {
			counts[[2]string{d.label, word}]++
			totals[d.label]++
			vocabulary[word] = true
		}
	}
	p, sum := map[string]float64{}, 0.0
	for class, n := range documents {
		p[class] = (n + 1) / float64(len(training)+len(documents))
		for _, word := range words(doc) {
			if vocabulary[word] {
				p[class] *= (counts[[2]string{class, word}] + 1) / (totals[class] + float64(len(vocabulary)))
			}
		}
		sum += p[class]
	}
	for class := range p {
		p[class] /= sum
	}
	return p
}

func TestTextbookEqualsNaiveCode(t *testing.T) {
	training := append(some(7, "a", "b"), some(3, "c")...)
	inBatch, oneByOne := trained(textbook, training...), trained(textbook)
	for _, d := range training {
		testkit.Must(oneByOne.Learn(d.label, d.doc))
	}
	for _, d := range some(10, "unseen") {
		a, b := testkit.Must(inBatch.Classify(d.doc)), testkit.Must(oneByOne.Classify(d.doc))
		for class, want := range naiveBayes(training, d) {
			if !near(a.Probability(class), want, 1e-9) || !near(b.Probability(class), want, 1e-9) {
				t.Errorf("P(%s) is %v, or %v one by one; want %v", class, a.Probability(class), b.Probability(class), want)
			}
		}
	}
}

const multinomialNB = `
import json, sys, numpy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
data = json.load(sys.stdin)
words = CountVectorizer(analyzer=lambda tokens: tokens or [])
_, sizes = numpy.unique(data["Labels"], return_counts=True)
model = MultinomialNB(class_prior=(sizes + 1) / (sizes + 1).sum()).fit(words.fit_transform(data["Train"]), data["Labels"])
json.dump([dict(zip(model.classes_, row)) for row in model.predict_proba(words.transform(data["Test"]))], sys.stdout)
`

func distinctRows(t *testing.T, path string) (rows []labelled) {
	seen := map[string]bool{}
	for doc, err := range corpus.Read([]corpus.Source{{Path: testkit.Public(t, path)}}, corpus.Options{Labelled: true}) {
		if testkit.Check(t, err); !seen[string(doc.Data)] {
			seen[string(doc.Data)], rows = true, append(rows, labelled{doc.Label, doc.Document})
		}
	}
	return rows
}

func TestTextbookEqualsScikitLearn(t *testing.T) {
	python := testkit.Python(t, "sklearn")
	for _, name := range []string{"sms", "sib200/uk", "imdb"} {
		training, test := distinctRows(t, name+"/train.tsv"), distinctRows(t, name+"/test.tsv")
		training, test = training[:min(len(training), 5000)], test[:min(len(test), 2000)]
		var data struct {
			Labels      []string
			Train, Test [][]string
		}
		for _, d := range training {
			data.Labels, data.Train = append(data.Labels, d.label), append(data.Train, words(d))
		}
		for _, d := range test {
			data.Test = append(data.Test, words(d))
		}
		peer := exec.Command(python, "-c", multinomialNB)
		peer.Stdin = bytes.NewReader(testkit.Must(json.Marshal(data)))
		var want []map[string]float64
		testkit.Check(t, json.Unmarshal(testkit.Must(peer.Output()), &want))

		m, worst := trained(textbook, training...), 0.0
		for i, d := range test {
			for class, p := range testkit.Must(m.Classify(d.doc)).Probabilities() {
				worst = max(worst, math.Abs(p-want[i][class]))
			}
		}
		if t.Logf("%s: probabilities differ by at most %g", name, worst); worst > 1e-6 {
			t.Fail()
		}
	}
}
