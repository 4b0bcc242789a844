package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// This file times what a large model's user waits for from day to day.

func living(w *workshop) {
	const messages, nights, nightly, changes = 100_000, 21, 50, 1000
	t := w.newTrack()
	hamBox, spamBox := t.variants(17)
	box, model := newMaildir(t.path("Maildir")), t.path("living.chaff")
	for folder, source := range map[string]string{inbox: hamBox, junk: spamBox} {
		room := map[string]int{inbox: messages * 69 / 100, junk: messages * 31 / 100}[folder]
		for doc, err := range corpus.Read([]corpus.Source{{Path: source}}, corpus.Options{}) {
			if room > 0 {
				box.put(&letter{data: must(doc, err).Data, arrived: time.Now()}, folder, true)
			}
			room--
		}
	}
	t.variants(0) // frees the disk

	heading("With 100,000 messages", "Runs", "Median", "99th percentile", "Longest")
	show := func(name string, times int, next func(n int) job) (median time.Duration) {
		var walls []time.Duration
		for n := range times {
			walls = append(walls, t.run(next(n)).wall)
		}
		slices.Sort(walls)
		row(name, strconv.Itoa(times), ms(walls[times/2]), ms(walls[(99*times+99)/100-1]), ms(walls[times-1]))
		return walls[times/2]
	}
	train := t.chaff("train", "-m", model, box.root)
	first := show("The first `train` of a Maildir", 1, func(int) job { return train })
	later := show("A nightly one, with 50 new", nights, func(night int) job {
		for n := range nightly {
			d := t.novel(night*nightly + n)
			box.put(&letter{data: d.Data, arrived: time.Now()}, map[string]string{ham: inbox, spam: junk}[d.Label], true)
		}
		return train
	})
	// Each label is reversed, so that every correction has weight and many vouch for a sender.
	show("One correction of a mistake", changes, func(n int) job {
		d := t.novel(7919 * n)
		return t.chaff("train", "-m", model, map[string]string{ham: "--spam", spam: "--ham"}[d.Label], t.write("message", d.Data))
	})
	old := must(filepath.Glob(box.root + "/cur/*"))
	show("One `forget` of old mail", changes, func(n int) job { return t.chaff("forget", "-m", model, old[n*len(old)/changes]) })
	show("`refit`", 1, func(int) job { return t.chaff("refit", "-m", model) })
	row("The first `train`, over a nightly one", "", ratio(first, later), "", "")
	check(os.RemoveAll(box.root))

	rows := load("texts/banking77/train.tsv")
	slices.SortStableFunc(rows, func(a, b corpus.Document) int { return strings.Compare(a.Label, b.Label) })
	timed := func(learn func(chaff)) func(int) cost {
		return func(int) cost {
			start := time.Now()
			learn(newChaff(classifier.Settings{Kind: classifier.Text}))
			return cost{wall: time.Since(start)}
		}
	}
	c := race(3, timed(func(m chaff) { m.train(rows[:4000]) }), timed(func(m chaff) {
		for _, d := range rows[:4000] {
			m.learn(d)
		}
	}))
	heading("4,000 rows of Banking77, sorted by class", "One batch", "A loop of `Learn`", "Times its time")
	row("", ms(c[0].wall), ms(c[1].wall), ratio(c[1].wall, c[0].wall))
}
