package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// A filter is chaff or a peer, driven in the same way.
type filter interface {
	train(docs []corpus.Document)
	learn(doc corpus.Document)
	// judge returns, for each document, a score that ranks it, and the verdict.
	judge(docs []corpus.Document) []judgement
}

type judgement struct {
	score          float64
	verdict, truth string
}

type chaff struct{ *classifier.Model }

func newChaff(settings classifier.Settings) chaff { return chaff{must(classifier.New(settings))} }

func (c chaff) train(docs []corpus.Document) {
	batch := c.NewBatch()
	for _, d := range docs {
		check(batch.Add(d.Label, d.Document))
	}
	must(c.Train(batch))
}

func (c chaff) learn(d corpus.Document) { must(c.Learn(d.Label, d.Document)) }

func (c chaff) judge(docs []corpus.Document) (all []judgement) {
	for _, d := range docs {
		r := must(c.Classify(d.Document))
		score := r.LogOdds()
		if r.Label != spam {
			score = -score
		}
		all = append(all, judgement{score, r.Verdict(), d.Label})
	}
	return all
}

// An outcome sums up judgements, or is the mean of several such sums.
type outcome struct {
	area         float64 // above the ROC curve, in percent
	lost, missed float64 // ham called spam, and spam not called spam
	ham, spam    float64
}

func (o outcome) String() string { return fmt.Sprintf("%.3f; %.4g / %.4g", o.area, o.lost, o.missed) }

func outcomeOf(all []judgement) (o outcome) {
	slices.SortFunc(all, func(a, b judgement) int { return cmp.Compare(b.score, a.score) })
	for len(all) > 0 {
		hamAbove, spamAbove, score := o.ham, o.spam, all[0].score
		for ; len(all) > 0 && all[0].score == score; all = all[1:] {
			switch j := all[0]; {
			case j.truth == spam && j.verdict != spam:
				o.spam, o.missed = o.spam+1, o.missed+1
			case j.truth == spam:
				o.spam++
			case j.verdict == spam:
				o.ham, o.lost = o.ham+1, o.lost+1
			default:
				o.ham++
			}
		}
		o.area += (o.spam - spamAbove) * (hamAbove + o.ham) / 2 // a tie counts half
	}
	o.area *= 100 / (o.ham * o.spam)
	return o
}

// meanOf returns the mean outcome of some shuffles of docs.
func meanOf(shuffles uint64, docs []corpus.Document, trial func([]corpus.Document) outcome) (mean outcome) {
	reader, n := newChaff(classifier.Settings{}), float64(shuffles)
	docs = altered(docs, "", func(_ int, d *corpus.Document) { d.Digest = must(reader.Digest(d.Document)).Digest })
	for seed := range shuffles {
		o := trial(shuffled(docs, seed))
		mean = outcome{mean.area + o.area/n, mean.lost + o.lost/n, mean.missed + o.missed/n, o.ham, o.spam}
	}
	return mean
}

// online classifies each document, and then learns it if asked to.
func online(f filter, docs []corpus.Document, learns func(judgement) bool) outcome {
	var all []judgement
	for i, d := range docs {
		all = append(all, f.judge(docs[i : i+1])[0])
		if learns(all[i]) {
			f.learn(d)
		}
	}
	return outcomeOf(all)
}

func always(judgement) bool { return true }

func trainAndTest(f filter, training, test []corpus.Document) outcome {
	f.train(training)
	return outcomeOf(f.judge(test))
}
