package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/chaff/chaff/corpus"
)

const (
	bulkRounds   = 7
	textRounds   = 5
	singleRounds = 301
)

// A track holds the SpamAssassin corpus in the forms that the races need, and
// both filters trained on it.
type track struct {
	*workshop
	docs            []corpus.Document
	all, ham, spam  string // mboxes
	model, wordlist string
}

func (w *workshop) newTrack() *track {
	t := &track{workshop: w, docs: load("spamassassin/index"), model: w.path("mail.chaff"), wordlist: w.path("wordlist")}
	t.all, t.ham, t.spam = w.write("all", mboxOf(t.docs)), w.write("ham", mboxOf(only(ham, t.docs))), w.write("spam", mboxOf(only(spam, t.docs)))
	t.trainChaff(t.model, t.ham, t.spam)
	t.trainPeer(t.wordlist, t.ham, t.spam)
	return t
}

func peer(wordlist string, args ...string) job {
	return job{args: bogofilter(wordlist).command(args...)}
}

func (t *track) trainChaff(model, ham, spam string) cost {
	check(os.RemoveAll(model))
	return t.run(t.chaff("train", "-m", model, "--ham", ham, "--spam", spam))
}

func (t *track) trainPeer(wordlist, ham, spam string) cost {
	check(os.RemoveAll(wordlist))
	check(os.Mkdir(wordlist, 0o700))
	return t.run(peer(wordlist, "-M", "-n").from(ham), peer(wordlist, "-M", "-s").from(spam))
}

// always returns a contender that runs the same jobs each round.
func (w *workshop) always(jobs ...job) func(int) cost {
	return func(int) cost { return w.run(jobs...) }
}

func ms(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2f", float64(a)/float64(b)) }

func faster(name string, c []cost) {
	row(name, ms(c[0].wall), ms(c[1].wall), ratio(c[1].wall, c[0].wall), ratio(c[1].cpu, c[0].cpu))
}

func speed(w *workshop) {
	t := w.newTrack()
	heading("Bulk job", "chaff", "Peer", "Times as fast", "In CPU time")
	t.bulk()
	t.text()
	heading("One process, one message", "chaff", "bogofilter", "Times its time")
	t.single()
	heading("Library", "Each message", "Allocations")
	t.library()
}

func (t *track) bulk() {
	classify := func(name string, rounds int, mbox string) {
		faster(name, race(rounds, t.always(t.chaff("classify", "-m", t.model, mbox)), t.always(peer(t.wordlist, "-M", "-T").from(mbox))))
	}
	classify("Classify SpamAssassin, as an mbox", bulkRounds, t.all)
	folders := []string{public("spamassassin/ham"), public("spamassassin/spam")}
	var files []byte
	for _, d := range t.docs {
		files = append(files, d.Source+"\n"...)
	}
	faster("Classify SpamAssassin, as files", race(bulkRounds,
		t.always(t.chaff(append([]string{"classify", "-m", t.model}, folders...)...)),
		t.always(peer(t.wordlist, "-T", "-b").from(t.write("files", files)))))

	classify("Classify today's server and campaigns", bulkRounds, t.write("today", mboxOf(unlabelled("today/server", "today/campaigns"))))
	mbox := mboxOf(unlabelled("recent-spam"))
	classify("Classify recent spam, 200 MB", 3, t.write("recent", bytes.Repeat(mbox, 200_000_000/len(mbox)+1)))
	check(os.Remove(t.path("recent")))

	train := func(int) cost { return t.trainChaff(t.path("fresh.chaff"), t.ham, t.spam) }
	faster("Train on SpamAssassin", race(bulkRounds, train, func(int) cost { return t.trainPeer(t.path("fresh"), t.ham, t.spam) }))

	stop, load := t.serve()
	faster("Serve SpamAssassin over spamd", race(bulkRounds, load, t.always(peer(t.wordlist, "-M", "-T").from(t.all))))
	stop()

	c := race(bulkRounds, t.always(t.chaff("eval", "--folds", "10", "--ham", t.ham, "--spam", t.spam)), train)
	row("`eval --folds 10`, against our `train`", ms(c[0].wall), ms(c[1].wall), "takes "+ratio(c[0].wall, c[1].wall), "takes "+ratio(c[0].cpu, c[1].cpu))
}

func (t *track) text() {
	for _, c := range longTexts {
		t.trainAndTest(c, "nb", "MultinomialNB")
	}
	t.trainAndTest(shortTexts[0], "svc+chars", "LinearSVC with characters")
}

func (t *track) trainAndTest(c split, peer, peerName string) {
	model := t.path("text.chaff")
	faster("Train and test "+c.name+", against "+peerName, race(textRounds, func(int) cost {
		check(os.RemoveAll(model))
		return t.run(t.chaff("train", "-m", model, "--kind", "text", public(c.training)), t.chaff("classify", "-m", model, public(c.test)))
	}, func(int) cost {
		// The peer is not charged for starting Python and importing.
		spent := t.run(job{args: sklearnCommand(peer, c.training, c.test), keep: true})
		work := time.Duration(must(strconv.ParseFloat(strings.Fields(spent.output)[1], 64)) * float64(time.Second))
		return cost{wall: work, cpu: spent.cpu - (spent.wall - work)}
	}))
}

// variants writes mboxes of ham and spam that hold the corpus many times over.
// Each copy has other identities and, by a cipher of its letters, other words.
func (t *track) variants(copies int) (hamBox, spamBox string) {
	for _, label := range []string{ham, spam} {
		file := must(os.Create(t.path("many-" + label)))
		for n := range copies {
			must(file.Write(mboxOf(altered(only(label, t.docs), "", func(_ int, d *corpus.Document) {
				head, body, _ := bytes.Cut(withoutEnvelope(d.Data), []byte("\n\n"))
				d.Data = fmt.Appendf(nil, "Message-ID: <%d@example.org>\n%s\n\n%s", n, head, body)
				for i := len(d.Data) - len(body); i < len(d.Data); i++ {
					if c := d.Data[i]; c >= 'a' && c <= 'z' {
						d.Data[i] = 'a' + byte((int(c-'a')*(1+2*(n/26%6))+n)%26)
					}
				}
			}))))
		}
		check(file.Close())
	}
	return t.path("many-" + ham), t.path("many-" + spam)
}

// novel returns a message that no model has learned.
func (t *track) novel(n int) corpus.Document {
	d := t.docs[n%len(t.docs)]
	d.Data = fmt.Appendf(nil, "Message-ID: <novel-%d@example.org>\n%s", n, withoutEnvelope(d.Data))
	return d
}

// fullLog returns a copy of a model whose log is at its longest: it has as many
// checkpoints as it can hold, and the next correction would rewrite the file. The
// corrections reverse the labels, so that all of them have weight.
func (t *track) fullLog(model string) string {
	full := t.write("full.chaff", must(os.ReadFile(model)))
	for n := 0; ; n++ {
		before, d := must(os.ReadFile(full)), t.novel(n)
		t.run(t.chaff("train", "-m", full, map[string]string{ham: "--spam", spam: "--ham"}[d.Label], t.write("message", d.Data)))
		if !bytes.HasPrefix(must(os.ReadFile(full)), before) {
			return t.write("full.chaff", before)
		}
	}
}

func (t *track) single() {
	slower := func(name string, ours, theirs func(round int) job) {
		c := race(singleRounds, func(n int) cost { return t.run(ours(n)) }, func(n int) cost { return t.run(theirs(n)) })
		row(name, ms(c[0].wall), ms(c[1].wall), ratio(c[0].wall, c[1].wall))
	}
	judge := func(name, model, wordlist string) {
		for _, verb := range [][2]string{{"classify", "-T"}, {"filter", "-p"}} {
			slower("`"+verb[0]+"`"+name,
				func(n int) job { return t.chaff(verb[0], "-m", model).from(t.docs[n].Source) },
				func(n int) job { return peer(wordlist, verb[1]).from(t.docs[n].Source) })
		}
	}
	learn := func(name, model, wordlist string) {
		slower("`train`"+name,
			func(n int) job {
				return t.chaff("train", "-m", model, "--"+t.novel(n).Label, t.write("message", t.novel(n).Data))
			},
			func(n int) job {
				return peer(wordlist, map[string]string{ham: "-n", spam: "-s"}[t.novel(n).Label]).from(t.path("message"))
			})
	}
	judge("", t.model, t.wordlist)
	judge(", just before a compaction", t.fullLog(t.model), t.wordlist)
	check(os.CopyFS(t.path("copy"), os.DirFS(t.wordlist)))
	learn("", t.write("copy.chaff", must(os.ReadFile(t.model))), t.path("copy"))

	hamBox, spamBox := t.variants(10)
	large, largeList := t.path("large.chaff"), t.path("large")
	t.trainChaff(large, hamBox, spamBox)
	t.trainPeer(largeList, hamBox, spamBox)
	judge(", ten times the mail", large, largeList)
	learn(", ten times the mail", large, largeList)
}
