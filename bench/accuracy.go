package main

import (
	"fmt"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// A mailTrial is one way in which people train a spam filter.
type mailTrial struct {
	name string
	run  func(fresh func() filter) outcome
}

func mailTrials() []mailTrial {
	all, training, test := load("spamassassin/index"), load("spamassassin/index-train"), load("spamassassin/index-test")
	split := func(name string, training, test []corpus.Document) mailTrial {
		return mailTrial{name, func(fresh func() filter) outcome { return trainAndTest(fresh(), training, test) }}
	}
	correcting := func(name string, isMistake func(judgement) bool) mailTrial {
		return mailTrial{name, func(fresh func() filter) outcome {
			return meanOf(5, all, func(docs []corpus.Document) outcome {
				f := fresh()
				f.train(docs[:500])
				return online(f, docs[500:], isMistake)
			})
		}}
	}
	trials := []mailTrial{{"SpamAssassin online", func(fresh func() filter) outcome { return shuffledOnline(5, fresh) }}}
	for n := 1; n <= 3; n++ {
		trials = append(trials, mailTrial{fmt.Sprintf("Enron %d online", n), func(fresh func() filter) outcome {
			return online(fresh(), load(fmt.Sprintf("enron%d/index", n)), always)
		}})
	}
	narrow, server := load("today/index-narrow"), load("today/index-server")
	return append(trials,
		mailTrial{"Today's server online", func(fresh func() filter) outcome {
			return meanOf(5, server, func(docs []corpus.Document) outcome { return online(fresh(), docs, always) })
		}},
		split("Unfamiliar ham", narrow, slices.Concat(load("today/index-unfamiliar"), only(spam, load("today/index-familiar")))),
		split("Hard ham", slices.Concat(within("easy-ham", all)[:2000], only(spam, all)[:1000]), slices.Concat(within("hard-ham", all), only(spam, all)[1000:])),
		split("Another mailbox's ham", slices.Concat(only(ham, narrow), only(spam, server)[:120]), slices.Concat(only(ham, server), only(spam, server)[120:])),
		split("Train, then test", training, test),
		split("Padding", training, altered(test, spam, padding(load("imdb/train.tsv")[:3000]))),
		split("Little data", training[:100], test),
		split("Wrong labels", altered(training, spam, func(i int, d *corpus.Document) {
			if i%20 == 19 {
				d.Label = ham
			}
		}), test),
		split("New host", altered(training, spam, newHost), altered(test, "", newHost)),
		split("Only 20 ham", slices.Concat(only(spam, training), only(ham, training)[:20]), test),
		mailTrial{"All ham, then all spam", func(fresh func() filter) outcome {
			f := fresh()
			for _, d := range slices.Concat(only(ham, training), only(spam, training)) {
				f.learn(d)
			}
			return outcomeOf(f.judge(test))
		}},
		correcting("500, then wrong or unsure verdicts", func(j judgement) bool { return j.verdict != j.truth }),
		correcting("500, then only misfiled mail", func(j judgement) bool { return (j.verdict == spam) != (j.truth == spam) }),
	)
}

func shuffledOnline(shuffles uint64, fresh func() filter) outcome {
	return meanOf(shuffles, load("spamassassin/index"), func(docs []corpus.Document) outcome { return online(fresh(), docs, always) })
}

func defaultChaff() filter { return newChaff(classifier.Settings{}) }

// caught returns the percentage of the test spam that is caught in each disguise.
// The first is without any, and the second with plain text turned into HTML.
func caught() (names []string, percents []float64) {
	f, test := defaultChaff(), only(spam, load("spamassassin/index-test"))
	f.train(load("spamassassin/index-train"))
	for _, g := range append([]disguise{{name: "none"}, {name: "none, as HTML", html: true}}, disguises()...) {
		o := outcomeOf(f.judge(altered(test, spam, g.apply)))
		names, percents = append(names, g.name), append(percents, 100-100*o.missed/o.spam)
	}
	return names, percents
}

// padded returns, for each trick, the percentage of the test spam that is still
// caught, and for each look-alike how much of the test ham is lost.
func padded(f filter) (caught, lost []float64) {
	f.train(load("spamassassin/index-train"))
	test := load("spamassassin/index-test")
	wanted, unwanted := only(ham, test), only(spam, test)
	for _, t := range tricks() {
		o := outcomeOf(f.judge(altered(unwanted, "", t.applied(wanted[:400]))))
		caught = append(caught, 100-100*o.missed/o.spam)
	}
	for _, t := range lookAlikes() {
		lost = append(lost, outcomeOf(f.judge(altered(wanted, "", t.applied(unwanted[:200])))).lost)
	}
	return caught, lost
}

func paddingTables(w *workshop) {
	caught, lost := padded(defaultChaff())
	peerCaught, peerLost := padded(w.newBogofilter())
	heading("Spam caught %, after adding", "chaff", "bogofilter")
	for i, t := range tricks() {
		row(t.name, fmt.Sprintf("%.0f", caught[i]), fmt.Sprintf("%.0f", peerCaught[i]))
	}
	heading("Ham lost, as", "chaff", "bogofilter")
	for i, t := range lookAlikes() {
		row(t.name, fmt.Sprint(lost[i]), fmt.Sprint(peerLost[i]))
	}
}

// holding trains on half of a corpus, corrects each verdict on the other half
// that is wrong or unsure, and counts the corrections that hold at once.
func holding(index string) (held, corrections int) {
	docs, f := load(index), defaultChaff()
	f.train(docs[:len(docs)/2])
	for i := len(docs) / 2; i < len(docs); i++ {
		if f.judge(docs[i : i+1])[0].verdict == docs[i].Label {
			continue
		}
		f.learn(docs[i])
		corrections++
		if f.judge(docs[i : i+1])[0].verdict == docs[i].Label {
			held++
		}
	}
	return held, corrections
}

func capped() outcome {
	return online(newChaff(classifier.Settings{MaxSize: 4_000_000}), load("spamassassin/index"), always)
}

func accuracy(w *workshop) {
	heading("Area %; ham lost / spam missed", "Ham / spam", "chaff", "bogofilter")
	for _, trial := range mailTrials() {
		ours := trial.run(defaultChaff)
		row(trial.name, fmt.Sprintf("%.0f / %.0f", ours.ham, ours.spam), ours.String(), trial.run(w.newBogofilter).String())
	}

	heading("Disguise", "Spam caught %")
	names, percents := caught()
	for i, name := range names {
		row(name, fmt.Sprintf("%.1f", percents[i]))
	}

	heading("Trial", "Result")
	for _, index := range []string{"spamassassin/index", "enron2/index"} {
		held, corrections := holding(index)
		row("Corrections that hold at once, `"+index+"`", fmt.Sprintf("%d of %d", held, corrections))
	}
	row("SpamAssassin online, mean of 40 shuffles", shuffledOnline(40, defaultChaff).String())
	row("SpamAssassin online, capped at 4 MB", capped().String())
}
