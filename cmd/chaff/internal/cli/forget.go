package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

type forgetter struct {
	modelFlags
	sources
	docs  []classifier.Document
	names []string
}

func forgetCommand() *cli.Command {
	var f forgetter
	return &cli.Command{
		Usage:     "take documents back out of the model",
		UsageText: "chaff forget [--id ID] [PATH...]",
		Description: `A message is recognised in any of its forms: stamped or not, in any store. The
default PATH is standard input. To change a label, train the document again.

Examples:
   chaff forget private.eml
   chaff forget < private.eml
   chaff forget --id ticket-4711`,
		Flags: slices.Concat(f.modelFlags.flags(), []cli.Flag{
			valueFlag("id", "the document that a program learned under `ID` (repeatable)", func(id string) error {
				f.docs, f.names = append(f.docs, classifier.Document{ID: id}), append(f.names, id)
				return nil
			}),
		}, f.sources.flags()),
		Action: func(*cli.Context) error { return f.run() },
	}
}

func (f *forgetter) run() error {
	if len(f.list) == 0 && len(f.docs) == 0 {
		if err := wantPiped("forget"); err != nil {
			return err
		}
	}
	file, err := f.open()
	if err == nil && (len(f.list) > 0 || len(f.docs) == 0) {
		err = file.View(f.collect)
	}
	if err != nil {
		return err
	}
	known, err := file.Forget(f.docs...)
	if err != nil {
		return err
	}
	var lines []string
	unknown := 0
	for i, name := range f.names {
		if known[i] {
			continue
		}
		unknown++
		if unknown <= maxListed {
			lines = append(lines, printable(name)+": unknown to the model")
		}
	}
	summary := "Forgot " + plural(len(known)-unknown, "document")
	if unknown > 0 {
		summary += fmt.Sprintf("; %d unknown", unknown)
	}
	return printLines(append(lines, summary+".")...)
}

func (f *forgetter) collect(m *classifier.Model) error {
	return each(f.read(m.Settings(), false), func(doc corpus.Document) (classifier.Document, error) {
		return m.Digest(doc.Document)
	}, func(doc corpus.Document, digested classifier.Document) error {
		noteRow(doc)
		digested.Digest.Packed = nil // the identity is enough
		f.docs, f.names = append(f.docs, digested), append(f.names, doc.Source)
		return nil
	})
}
