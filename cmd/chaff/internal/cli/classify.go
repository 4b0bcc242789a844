package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/store"
)

// exitNoMatch is the exit code of --is when no verdict is that class, as for grep.
const exitNoMatch exitCode = 1

type classifyOptions struct {
	modelFlags
	sources
	priors         []classifier.Prior
	json, exitCode bool
	is             string
	top, uncertain int
	minProbability float64
}

func classifyCommand() *cli.Command {
	var o classifyOptions
	return &cli.Command{
		Usage:     "print a verdict for each document",
		UsageText: "chaff classify [--json | --csv] [--top N] [--is CLASS | --exit-code] [--prior CLASS=P] [PATH...]",
		Description: `A PATH is a message, a mailbox, a folder or a table; the default is standard
input. Each document gives one line, in input order, with tabs between the
verdict, the probability of the likeliest class, and the document's name. When
the verdict is unsure, a fourth field has that class and the reason. With --top
that field is always there, and classes and their probabilities follow it.

--exit-code judges one message, and exits 0 for spam, 1 for ham, 3 for unsure and
2 after any error. Standard input is then always one message, and a PATH must hold
exactly one. A class other than spam counts as ham. A model of other classes,
with no spam, is an error.

Examples:
   chaff classify new.eml inbox.mbox
   chaff classify --is spam < message.eml && echo junk
   chaff classify --exit-code < message.eml; echo $?
   chaff classify -m tickets.chaff --csv open.csv > sorted.csv
   chaff classify -m tickets.chaff --top 3 --min-probability 0.9 open.csv
   chaff classify --uncertain 20 ~/Maildir`,
		Flags: slices.Concat(o.modelFlags.flags(), []cli.Flag{
			boolFlag("json", "print a JSON object for each document", &o.json),
			boolFlag("csv", "print CSV: a table's own columns, and the verdict beside them", &o.options.KeepCells),
			stringFlag("is", "exit 0 if any verdict is `CLASS`, and otherwise 1", &o.is),
			boolFlag("exit-code", "exit 0 for spam, 1 for ham and 3 for unsure; an error is 2, as always", &o.exitCode),
			priorFlag(&o.priors),
			countFlag("top", "also list the `N` likeliest classes, with their probabilities", 1, &o.top),
			valueFlag("min-probability", "be unsure below this probability `P`, in place of the model's own", probabilityTo(&o.minProbability)),
			countFlag("uncertain", "list only the `N` documents that the model is least sure of: those worth labelling next", 1, &o.uncertain),
		}, o.sources.flags()),
		Action: func(*cli.Context) error {
			if o.json && o.options.KeepCells {
				return errors.New("give --json or --csv, not both")
			}
			if o.exitCode {
				return o.exitWithVerdict()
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
	matches bool     // --is
	code    exitCode // --exit-code
	entropy float64
}

func (o *classifyOptions) run(m *classifier.Model, out *bufio.Writer) error {
	info := m.Info()
	alwaysValid := []string{"", classifier.Ham, classifier.Spam, classifier.Unsure}
	if o.base == "" && classNamed(info.Documents, o.is) == "" && store.Match(alwaysValid, o.is) < 0 {
		return fmt.Errorf("--is names %q, but the model holds %s", o.is, countsText(info.Documents))
	}
	o.top = min(o.top, classifier.MaxClasses)
	var doubtful []verdict
	header := sheetHeader{top: o.top}
	matched := false
	err := each(o.read(info.Settings, false), func(doc corpus.Document) (verdict, error) {
		return o.judge(m, doc)
	}, func(doc corpus.Document, v verdict) error {
		if o.options.KeepCells {
			if err := header.writeOrCheck(out, doc); err != nil {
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
		return exitNoMatch
	}
	return err
}

func (o *classifyOptions) judge(m *classifier.Model, doc corpus.Document) (v verdict, err error) {
	result, err := m.Classify(doc.Document, o.priors...)
	if err != nil {
		return v, err
	}
	if o.minProbability > 0 {
		result = result.WithMinProbability(o.minProbability)
	}
	v.matches = o.is != "" && store.SameLabel(result.Verdict(), o.is)
	if o.exitCode {
		if v.code, err = exitCodeOf(result); err != nil {
			return v, err
		}
	}
	if o.uncertain > 0 {
		v.entropy = result.Entropy()
	}
	switch {
	case o.json:
		v.line, err = sourcedLine(doc.Source, result, o.ranking(result)...)
	case o.options.KeepCells:
		v.line = sheetRow(doc, result, o.top)
	default:
		v.line = verdictLine(doc.Source, result, o.ranking(result))
	}
	return v, err
}

// ranking returns the classes that --top asks for.
func (o *classifyOptions) ranking(r classifier.Result) []classifier.Candidate {
	if o.top == 0 {
		return nil
	}
	return r.Top(o.top)
}

func verdictLine(source string, r classifier.Result, top []classifier.Candidate) []byte {
	fields := []string{printable(r.Verdict()), probabilityText(r.Probability(r.Label)), printable(source)}
	if reason := r.Reason(); reason != "" {
		fields = append(fields, printable(cmp.Or(r.Label, "none"))+": "+reason)
	} else if len(top) > 0 {
		fields = append(fields, "")
	}
	for _, c := range top {
		fields = append(fields, printable(c.Class), probabilityText(c.Probability))
	}
	return []byte(strings.Join(fields, "\t") + "\n")
}

// sourcedLine returns a result as a line of JSON that names its document.
func sourcedLine[R classifier.Result | classifier.Explanation](source string, result R, top ...classifier.Candidate) ([]byte, error) {
	line, err := program.Join(struct {
		Source string                 `json:"source"`
		Top    []classifier.Candidate `json:"top,omitempty"`
	}{source, top}, result)
	return append(line, '\n'), err
}

func mostUncertain(verdicts []verdict, n int) []verdict {
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return cmp.Compare(b.entropy, a.entropy) })
	return verdicts[:min(n, len(verdicts))]
}
