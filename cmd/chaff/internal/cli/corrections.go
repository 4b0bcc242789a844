package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/tokenize"
)

// A correction is a line of the list.
type correction struct {
	Label    string `json:"label"`
	Identity string `json:"identity"`
	Source   string `json:"source,omitempty"`
	From     string `json:"from,omitempty"`
	Subject  string `json:"subject,omitempty"`
}

func correctionsCommand() *cli.Command {
	var (
		model  modelFlags
		input  sources
		asJSON bool
	)
	return &cli.Command{
		Usage:     "list the corrections that the model holds",
		UsageText: "chaff corrections [--json] [PATH...]",
		Description: `Prints the label and identity of each, the oldest first. The model holds no text,
so give the PATHs where they may lie to see each one's name, sender and subject.

Example:
   chaff corrections ~/Maildir`,
		Flags: slices.Concat(model.flags(), []cli.Flag{boolFlag("json", "print a JSON line for each", &asJSON)}, input.flags(), input.remote.flags()),
		Action: func(*cli.Context) error {
			return model.view(func(m *classifier.Model) error {
				list, err := findCorrections(m, &input)
				return cmp.Or(printCorrections(list, asJSON), err)
			})
		},
	}
}

func findCorrections(m *classifier.Model, input *sources) ([]correction, error) {
	memories, err := m.Corrections()
	list, places := make([]correction, len(memories)), map[tokenize.Identity]int{}
	for i, memory := range memories {
		list[i], places[memory.Identity] = correction{Label: memory.Label, Identity: memory.Identity.String()}, i
	}
	if err != nil || len(input.list) == 0 {
		return list, err
	}
	return list, each(input.read(m.Settings(), false), func(doc corpus.Document) (classifier.Memory, error) {
		return m.Recall(doc.Document)
	}, func(doc corpus.Document, memory classifier.Memory) error {
		if i, ok := places[memory.Identity]; ok {
			list[i].Source = doc.Source
			list[i].From, list[i].Subject = doc.Heading()
		}
		return nil
	})
}

func printCorrections(list []correction, asJSON bool) error {
	return buffered(func(out *bufio.Writer) (err error) {
		for _, c := range list {
			switch {
			case asJSON:
				err = json.NewEncoder(out).Encode(c)
			case c.Source == "":
				_, err = fmt.Fprintf(out, "%s\t%s\n", printable(c.Label), c.Identity)
			default:
				_, err = fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n", printable(c.Label), c.Identity, printable(c.Source), printable(c.From), printable(c.Subject))
			}
		}
		return err // a bufio.Writer keeps its first error
	})
}
