package main

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/eval"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

// A split is a corpus's documents to train on, and those to test on.
type split struct{ name, training, test string }

func tablesIn(name, folder string) split {
	return split{name, folder + "/train.tsv", folder + "/test.tsv"}
}

var (
	newsgroups = split{"20 Newsgroups", "20news/train", "20news/test"}
	longTexts  = []split{newsgroups, tablesIn("IMDb", "imdb")}
	shortTexts = []split{
		tablesIn("Banking77", "texts/banking77"), tablesIn("GoEmotions", "texts/goemotions"), tablesIn("GermEval", "texts/germeval"),
		tablesIn("SMS", "sms"), tablesIn("AG News", "texts/agnews"), tablesIn("Review sentences", "texts/sentences"),
	}
	otherScripts = []split{tablesIn("SIB-200 Ukrainian", "sib200/uk"), tablesIn("SIB-200 Chinese", "sib200/zh")}
	mailHalves   = split{"SpamAssassin, as mail", "spamassassin/index-train", "spamassassin/index-test"}
)

func sequenceOf(docs []corpus.Document) iter.Seq2[corpus.Document, error] {
	return func(yield func(corpus.Document, error) bool) {
		for _, d := range docs {
			if !yield(d, nil) {
				return
			}
		}
	}
}

// trained returns a model with the default settings.
func (s split) trained(kind tokenize.Kind) *classifier.Model {
	c := newChaff(classifier.Settings{Kind: kind})
	c.train(load(s.training))
	return c.Model
}

// tested returns what "chaff eval --model" does.
func (s split) tested(m *classifier.Model) eval.Metrics {
	return must(must(must(eval.Read(sequenceOf(load(s.test)), m.Settings())).Model(m)).Metrics())
}

// exported returns a model's export within a size.
func exported(m *classifier.Model, size int64) *classifier.Model {
	export, _, err := m.Export(size)
	return must(export, err)
}

func sizeOf(m *classifier.Model) int {
	var file bytes.Buffer
	check(models.Write(&file, m))
	return file.Len()
}

func textTables(w *workshop) {
	heading("Test accuracy %", "chaff", "Calibration error %", "ComplementNB", "LinearSVC", "LinearSVC +chars", "Lead over the best")
	for _, s := range slices.Concat(longTexts, shortTexts, otherScripts) {
		m := s.tested(s.trained(tokenize.Text))
		cells, best := append([]string{s.name}, figuresOf(m)...), 0.0
		for _, peer := range []string{"cnb", "svc", "svc+chars"} {
			accuracy := w.sklearn(peer, s.training, s.test)
			cells, best = append(cells, fmt.Sprintf("%.2f", accuracy)), max(best, accuracy)
		}
		row(append(cells, fmt.Sprintf("%+.1f", 100*float64(m.Accuracy)-best))...)
	}
	row(slices.Concat([]string{mailHalves.name}, figuresOf(mailHalves.tested(mailHalves.trained(tokenize.Mail))), make([]string, 4))...)

	heading(newsgroups.name, "MB", "Test accuracy %", "Calibration error %")
	sized := func(name string, m *classifier.Model) {
		row(append([]string{name, fmt.Sprintf("%.1f", float64(sizeOf(m))/1e6)}, figuresOf(newsgroups.tested(m))...)...)
	}
	m := newsgroups.trained(tokenize.Text)
	sized("The model", m)
	sized("Its export", exported(m, 0))
	for _, megabytes := range []int64{10, 3, 1} {
		sized(fmt.Sprintf("`--max-size %dMB`", megabytes), exported(m, megabytes*1e6))
	}
}

func figuresOf(m eval.Metrics) []string {
	return []string{fmt.Sprintf("%.2f", 100*m.Accuracy), fmt.Sprintf("%.1f", 100*m.Calibration.Error)}
}
