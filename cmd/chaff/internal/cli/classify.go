package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/corpus"
)

type classifyOptions struct {
	modelFlags
	sources
	priors    []classifier.Prior
	json      bool
	is        string
	uncertain int
}

func classifyCommand() *cli.Command {
	var o classifyOptions
	return &cli.Command{
		Usage:     "print a verdict for each document",
		UsageText: "chaff classify [--json | --csv] [--is CLASS] [--prior CLASS=P] [PATH...]",
		Description: `A PATH is a message, a mailbox, a folder or a table; the default is standard
input. Each document gives one line, in input order, with tabs between the
verdict, the probability of the likeliest class, and the document's name. When
the verdict is unsure, a fourth field has that class and the reason.

Examples:
   chaff classify new.eml inbox.mbox
   chaff classify --is spam < message.eml && echo junk
   chaff classify -m tickets.chaff --csv open.csv > sorted.csv
   chaff classify --uncertain 20 ~/Maildir`,
		Flags: slices.Concat(o.modelFlags.flags(), []cli.Flag{
			boolFlag("json", "print a JSON object for each document", &o.json),
			boolFlag("csv", "print CSV: a table's own columns, and the verdict beside them", &o.options.KeepCells),
			stringFlag("is", "exit 0 if any verdict is `CLASS`, and otherwise 1", &o.is),
			priorFlag(&o.priors),
			valueFlag("uncertain", "list only the `N` documents that the model is least sure of: those worth labelling next", func(value string) (err error) {
				if o.uncertain, err = strconv.Atoi(value); err != nil || o.uncertain < 1 {
					return errors.New("give a number from 1 up")
				}
				return nil
			}),
		}, o.sources.flags()),
		Action: func(*cli.Context) error {
			if o.json && o.options.KeepCells {
				return errors.New("give --json or --csv, not both")
			}
			return o.view(func(m *classifier.Model) error {
				return buffered(func(out *bufio.Writer) error { return o.run(m, out) })
			})
		},
	}
}

// A verdict is a document's line of output.
type verdict struct {
	line    []byte
	matches bool // --is
	entropy float64
}

func (o *classifyOptions) run(m *classifier.Model, out *bufio.Writer) error {
	info := m.Info()
	o.is = corpus.NormalLabel(o.is)
	if known := []string{"", classifier.Ham, classifier.Spam, classifier.Unsure}; o.base == "" && info.Documents[o.is] == 0 && !slices.Contains(known, o.is) {
		return fmt.Errorf("--is names %q, but the model holds %s", o.is, tally(info.Documents))
	}
	var doubtful []verdict
	var sheet sheet
	matched := false
	err := each(o.read(info.Settings.Kind, false), func(doc corpus.Document) (verdict, error) {
		return o.judge(m, doc)
	}, func(doc corpus.Document, v verdict) error {
		if o.options.KeepCells {
			if err := sheet.admit(out, doc); err != nil {
				return err
			}
		}
		matched = matched || v.matches
		if o.uncertain == 0 {
			_, err := out.Write(v.line)
			return err
		}
		doubtful = append(doubtful, v)
		if len(doubtful)/2 > o.uncertain {
			doubtful = mostUncertain(doubtful, o.uncertain)
		}
		return nil
	})
	for _, v := range mostUncertain(doubtful, o.uncertain) {
		_, _ = out.Write(v.line) // Flush reports it
	}
	if err == nil && o.is != "" && !matched {
		return exitCode(1)
	}
	return err
}

func (o *classifyOptions) judge(m *classifier.Model, doc corpus.Document) (v verdict, err error) {
	result, err := m.Classify(doc.Document, o.priors...)
	if err != nil {
		return v, err
	}
	v.matches = result.Verdict() == o.is
	if o.uncertain > 0 {
		v.entropy = result.Entropy()
	}
	if o.json {
		v.line, err = sourcedLine(doc.Source, result)
		return v, err
	}
	if o.options.KeepCells {
		v.line = sheetRow(doc, result)
		return v, nil
	}
	line := append(make([]byte, 0, 32+len(doc.Source)), printable(result.Verdict())...)
	line = strconv.AppendFloat(append(line, '\t'), result.Probability(result.Label), 'f', 4, 64)
	line = append(append(line, '\t'), printable(doc.Source)...)
	if reason := result.Reason(); reason != "" {
		line = append(line, "\t"+printable(cmp.Or(result.Label, "none"))+": "+reason...)
	}
	v.line = append(line, '\n')
	return v, nil
}

// sourcedLine returns a result as a line of JSON that names its document.
func sourcedLine[R classifier.Result | classifier.Explanation](source string, result R) ([]byte, error) {
	line, err := program.Join(map[string]string{"source": source}, result)
	return append(line, '\n'), err
}

func mostUncertain(verdicts []verdict, n int) []verdict {
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return cmp.Compare(b.entropy, a.entropy) })
	return verdicts[:min(n, len(verdicts))]
}
