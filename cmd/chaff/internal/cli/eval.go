package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/eval"
)

const defaultFolds = 10

type evaluation struct {
	measureFlags
	existing                  modelFlags // a model to score, in place of training any
	online, shuffle, bySender bool
	folds, top                int
	test                      sources
	priors                    []classifier.Prior
	scores, report            string
}

func evalCommand() *cli.Command {
	var e evaluation
	return &cli.Command{
		Usage:     "measure how well labelled documents are classified, without touching your model",
		UsageText: "chaff eval SOURCES [--online | --folds N [--by-sender] | --test PATH | --model FILE] [--json] [--scores FILE] [--report FILE.html]",
		Description: `SOURCES are as for train. Each document is scored by a fresh model that has not
learned it, or by the one that --model names. The figures are accuracy, each
class's precision and recall, log loss and calibration, and for spam the ham lost
and the spam missed. Ranges are 95% credible intervals.

Examples:
   chaff eval ~/Maildir --report report.html
   chaff eval --ham archive.mbox --spam junk.mbox --online --prior spam=0.004
   chaff eval train.csv --test test.csv --json --scores scores.jsonl
   chaff eval -m tickets.chaff test.csv --top 5
   chaff eval tickets.csv --method textbook`,
		Flags: e.flags(
			&cli.StringFlag{Name: "model", Aliases: []string{"m"}, Destination: &e.existing.model, TakesFile: true, Usage: "score SOURCES with the model in `FILE`, and train none"},
			countFlag("folds", "score each of `N` parts with a model trained on the others (the default, with 10)", 2, &e.folds),
			boolFlag("by-sender", "keep all the mail of each sender in one fold, to see how mail from someone new fares", &e.bySender),
			boolFlag("online", "classify each document and then learn it, in the order of an index or table, or by date", &e.online),
			boolFlag("shuffle", "with --online, take the documents in random order", &e.shuffle),
			valueFlag("test", "train on SOURCES and score `PATH` and the paths after it, which bring their own labels", e.test.add("")),
			valueFlag("prior", "also give the precision at a base rate, as `CLASS=P` (repeatable) or uniform; no score changes", priorsTo(&e.priors)),
			countFlag("top", "count how often the class is among the `N` likeliest (default 3)", 1, &e.top),
			stringFlag("scores", "write a JSON line for each document to `FILE`, or with - print those alone", &e.scores),
			stringFlag("report", "write a page of charts to `FILE`, or with - print that alone", &e.report),
		),
		Action: func(*cli.Context) error { return e.run() },
	}
}

func (e *evaluation) check() error {
	switch tested := len(e.test.list) > 0; {
	case e.existing.model != "" && (tested || e.online || e.folds > 0 || e.bySender || e.settings != classifier.Settings{}):
		return errors.New("--model scores SOURCES with that model as it is: leave it out to train with a protocol or settings, or leave those out")
	case e.online && e.folds > 0 || tested && (e.online || e.folds > 0):
		return errors.New("choose one of --online, --folds and --test")
	case e.bySender && (e.online || tested):
		return errors.New("--by-sender makes folds: leave out --online and --test")
	case e.shuffle && !e.online:
		return errors.New("--shuffle orders the documents of --online: add that, or leave it out")
	case e.scores != "" && e.scores == e.report:
		return errors.New("--scores and --report name one file: give each its own")
	}
	inputs := slices.Concat(e.list, e.test.list)
	return cmp.Or(checkOutput(e.scores, e.existing.model, inputs...), checkOutput(e.report, e.existing.model, inputs...))
}

func (e *evaluation) run() error {
	if err := e.check(); err != nil {
		return err
	}
	if e.existing.model == "" {
		return e.present(e.measure())
	}
	return e.existing.view(func(m *classifier.Model) error {
		e.settings = m.Settings()
		set, err := e.readSet(e.list)
		if err != nil {
			return err
		}
		return e.present(set.Model(m))
	})
}

// present prints and writes what came of a protocol.
func (e *evaluation) present(run *eval.Run, err error) error {
	if err != nil {
		return err
	}
	metrics, err := run.Metrics(e.priors...)
	if err != nil {
		return err
	}
	if e.top > 0 {
		metrics.Top = new(run.Top(e.top))
	}
	if err := writeOutput(e.scores, func(w io.Writer) error { return writeScores(w, run.Scores) }); err != nil {
		return err
	}
	if err := writeOutput(e.report, func(w io.Writer) error { return run.WriteReport(w, e.priors...) }); err != nil {
		return err
	}
	switch {
	case e.scores == "-" || e.report == "-":
		return nil
	case e.json:
		return printJSON(metrics)
	}
	return printLines(metricsLines(metrics)...)
}

func (e *evaluation) measure() (*eval.Run, error) {
	set, err := e.readSet(e.list)
	switch {
	case err != nil:
		return nil, err
	case e.shuffle:
		return set.Online(eval.Shuffled, e.seed)
	case e.online:
		return set.Online("", e.seed)
	case len(e.test.list) == 0:
		return e.inFolds(set)
	}
	e.settings = set.Settings()
	test, err := e.readSet(e.test.list)
	if err != nil {
		return nil, fmt.Errorf("--test: %w", err)
	}
	return set.Test(test)
}

// inFolds holds out whole senders if asked to, and otherwise also shows that for mail.
func (e *evaluation) inFolds(set *eval.Set) (*eval.Run, error) {
	n := cmp.Or(e.folds, defaultFolds)
	bySender, err := set.SenderFolds(n, e.seed)
	if e.bySender || err != nil && !errors.Is(err, eval.ErrFewSenders) {
		return bySender, err
	}
	run, err := set.Folds(n, e.seed)
	if err == nil {
		run.BySender = bySender
	}
	return run, err
}

func (e *evaluation) readSet(list []corpus.Source) (set *eval.Set, err error) {
	err = e.withDocuments(list, func(docs iter.Seq2[corpus.Document, error]) (err error) {
		set, err = eval.Read(docs, e.settings)
		return err
	})
	return set, err
}

func writeScores(w io.Writer, scores []eval.Score) error {
	type scored struct {
		Source        string             `json:"source"`
		Label         string             `json:"label"`
		Verdict       string             `json:"verdict"`
		Reason        string             `json:"reason,omitempty"`
		Probabilities map[string]float64 `json:"probabilities"`
		LogOdds       float64            `json:"log_odds"`
		Truth         string             `json:"truth"`
	}
	for _, s := range scores {
		if err := json.NewEncoder(w).Encode(scored{s.Source, s.Label, s.Verdict, s.Reason(), s.Probabilities(), s.LogOdds(), s.Truth}); err != nil {
			return err
		}
	}
	return nil
}
