package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// The exit codes of classify --exit-code. The first two are bogofilter's. Its 2 for
// unsure cannot be kept: Go exits 2 when it runs out of memory or crashes, and a
// mistyped flag is 2 as well.
const (
	exitSpam   exitCode = 0
	exitHam    exitCode = 1
	exitUnsure exitCode = 3
)

// exitWithVerdict classifies exactly one document, and ends with its verdict's code.
func (o *classifyOptions) exitWithVerdict() error {
	if o.is != "" || o.uncertain > 0 || o.options.KeepCells || o.options.Lines {
		return errors.New("--exit-code judges one message: give it without --is, --uncertain, --csv and --lines")
	}
	// If a "From " line could make two messages of one, its sender could evade the verdict.
	o.single = o.single || o.readsOnlyStdin()
	var only *verdict
	err := o.view(func(m *classifier.Model) error {
		return each(o.read(m.Settings(), false), func(doc corpus.Document) (verdict, error) {
			return o.judge(m, doc)
		}, func(_ corpus.Document, v verdict) error {
			if only != nil {
				return errors.New("--exit-code judges one message, and there are several: name one as PATH:N, or use --is spam to ask whether any is spam")
			}
			only = &v
			return nil
		})
	})
	if err != nil {
		return err
	}
	if only == nil {
		return errors.New("--exit-code judges one message, and there is none at that path")
	}
	if _, err := os.Stdout.Write(only.line); err != nil {
		return err
	}
	return only.code
}

// exitCodeOf returns the code of a result. As in the stamp, a class other than
// spam counts as ham.
func exitCodeOf(r classifier.Result) (exitCode, error) {
	classes := r.Ranked()
	hasSpam := slices.ContainsFunc(classes, func(c classifier.Candidate) bool { return c.Class == classifier.Spam })
	other := slices.IndexFunc(classes, func(c classifier.Candidate) bool { return c.Class != classifier.Ham })
	if !hasSpam && other >= 0 {
		return exitError, fmt.Errorf("--exit-code needs a model of ham and spam, but this one has no spam and has the class %q: use --is CLASS", classes[other].Class)
	}
	switch r.Verdict() {
	case classifier.Spam:
		return exitSpam, nil
	case classifier.Unsure:
		return exitUnsure, nil
	}
	return exitHam, nil
}
