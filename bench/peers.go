package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
)

// bogofilter drives that program with its default settings. The string is the
// folder of its database.
type bogofilter string

// maxVerdictCode is the highest exit code by which bogofilter gives a verdict.
const maxVerdictCode = 2

func (w *workshop) newBogofilter() filter {
	return bogofilter(must(os.MkdirTemp(w.dir, "bogofilter-")))
}

// command returns the program with its arguments. No configuration file is read.
func (b bogofilter) command(args ...string) []string {
	return append([]string{"bogofilter", "-C", "-d", string(b)}, args...)
}

func (b bogofilter) run(docs []corpus.Document, args ...string) ([]byte, error) {
	// Enron's messages have no blank line after the subject, which chaff allows for.
	docs = altered(docs, "", func(_ int, d *corpus.Document) {
		if bytes.HasPrefix(d.Data, []byte("Subject:")) && strings.Contains(d.Source, "enron") {
			d.Data = bytes.Replace(d.Data, []byte("\n"), []byte("\n\n"), 1)
		}
	})
	args = b.command(append(args, "-M")...)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = bytes.NewReader(mboxOf(docs))
	out, err := cmd.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() <= maxVerdictCode {
		err = nil
	}
	return out, err
}

func (b bogofilter) train(docs []corpus.Document) {
	for label, flag := range map[string]string{ham: "-n", spam: "-s"} {
		if docs := only(label, docs); len(docs) > 0 {
			must(b.run(docs, flag))
		}
	}
}

func (b bogofilter) learn(d corpus.Document) { b.train([]corpus.Document{d}) }

func (b bogofilter) judge(docs []corpus.Document) (all []judgement) {
	if len(must(os.ReadDir(string(b)))) == 0 { // it refuses to run before it has learned
		return []judgement{{0.5, "", docs[0].Label}}
	}
	const spamCutoff, hamCutoff = 0.99, 0.45 // its defaults
	for i, field := range strings.Fields(string(must(b.run(docs, "-TT")))) {
		j := judgement{must(strconv.ParseFloat(field, 64)), "", docs[i].Label}
		if j.score >= spamCutoff {
			j.verdict = spam
		} else if j.score <= hamCutoff {
			j.verdict = ham
		}
		all = append(all, j)
	}
	if len(all) != len(docs) {
		panic(fmt.Sprintf("bogofilter scored %d of %d messages", len(all), len(docs)))
	}
	return all
}

//go:embed sklearn_peer.py
var sklearnPeer string

// sklearnCommand trains and tests a scikit-learn model, and prints its accuracy
// and the seconds that it took once Python had started and imported it.
func sklearnCommand(model, training, test string) []string {
	python, _ := testkit.FindPython("sklearn") // without it, the command says so
	return []string{python, "-c", sklearnPeer, model, public(training), public(test)}
}

func (w *workshop) sklearn(model, training, test string) (accuracy float64) {
	output := w.run(job{args: sklearnCommand(model, training, test), keep: true}).output
	return must(strconv.ParseFloat(strings.Fields(output)[0], 64))
}
