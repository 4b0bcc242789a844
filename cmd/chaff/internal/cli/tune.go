package cli

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/eval"
	"github.com/chaff/chaff/models"
)

type tuner struct {
	measureFlags
	output  string
	hamLoss float64
}

func tuneCommand() *cli.Command {
	var t tuner
	return &cli.Command{
		Usage:     "choose settings and a spam cutoff by their evidence, and write a new model",
		UsageText: "chaff tune SOURCES --output PATH [--ham-loss RATE] [--json]",
		Description: `SOURCES are as for train. A few settings are compared by how well they predict
each label before learning it: less and more smoothing (a model of text chooses
its own), stemming, and the textbook method. A change must win by a Bayes factor
of 3. A setting that you give is kept.

With a class named spam, the spam cutoff becomes the lowest that credibly loses
less ham than --ham-loss. Showing 0.1% takes about 3,000 ham.

Examples:
   chaff tune ~/Maildir --output tuned.chaff
   chaff tune --ham archive.mbox --spam junk.mbox --ham-loss 0.5% --output tuned.chaff
   chaff tune tickets.csv --json --output tickets.chaff`,
		Flags: t.flags(
			outputFlag(&t.output, "write the trained model to `PATH`, which must not exist"),
			&cli.StringFlag{Name: "model", Aliases: []string{"m"}, Hidden: true}, // it may precede any command
			valueFlag("ham-loss", "the `RATE` of ham that may be called spam (default 0.1%)", probabilityTo(&t.hamLoss)),
		),
		Action: func(*cli.Context) error { return t.run() },
	}
}

func (t *tuner) check() error {
	if t.output == "" || t.output == "-" {
		return errors.New("name a file for the tuned model with --output PATH")
	}
	if t.hamLoss > 0 && t.settings.SpamCutoff > 0 {
		return errors.New("--ham-loss picks the spam cutoff: give that or --spam-cutoff, not both")
	}
	if _, err := os.Lstat(t.output); err == nil {
		return fmt.Errorf("%s already exists: choose another name, or remove it first", t.output)
	}
	return checkFolder(t.output)
}

func (t *tuner) run() error {
	if err := t.check(); err != nil {
		return err
	}
	var tuning *eval.Tuning
	err := t.withDocuments(t.list, func(docs iter.Seq2[corpus.Document, error]) (err error) {
		tuning, err = eval.Tune(docs, eval.TuneOptions{Settings: t.settings, HamLoss: t.hamLoss, Seed: t.seed})
		return err
	})
	if err != nil {
		return err
	}
	if err := models.Create(t.output, func(w io.Writer) error { return models.Write(w, tuning.Model) }); err != nil {
		return err
	}
	if t.json {
		return printJSON(tuning)
	}
	return printLines(t.lines(tuning)...)
}

func (t *tuner) lines(tuning *eval.Tuning) []string {
	rows := [][]string{{"Settings", "smoothing", "accuracy", "log evidence", "Bayes factor", ""}}
	outcome := "No other settings beat the first by a Bayes factor of 3, so it is kept."
	for i, c := range tuning.Candidates {
		mark := ""
		if c.Chosen {
			mark = "chosen"
			if i > 0 {
				outcome = fmt.Sprintf("Chose %s: the simplest within a Bayes factor of 3 of the best.", c.Name)
			}
		}
		rows = append(rows, []string{c.Name, fmt.Sprintf("%.3g", c.Smoothing), c.Accuracy.String(), fmt.Sprintf("%.1f", c.LogEvidence), oddsText(c.LogBayesFactor), mark})
	}
	lines := slices.Concat(setupLines(tuning.Setup), columns("lr", rows), []string{"", outcome})
	if c := tuning.Cutoff; c != nil {
		lines = append(lines, columns("ll", spamFigures(c.Spam))...)
		if c.Supported {
			lines = append(lines, "", fmt.Sprintf("That cutoff loses under %v of such ham, with a probability of 95%%.", c.HamLoss))
		} else {
			lines = append(lines, "", c.Caveat)
		}
	} else if t.hamLoss > 0 {
		lines = append(lines, "No class is named spam, so --ham-loss did nothing.")
	}
	return append(lines, fmt.Sprintf("Wrote %s, which holds %s. Use it with --model.", printable(t.output), countsText(tuning.Model.Info().Documents)))
}
