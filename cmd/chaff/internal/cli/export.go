package cli

import (
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/models"
)

func exportCommand() *cli.Command {
	var model modelFlags
	var output string
	return &cli.Command{
		Usage:     "write the counts alone, for shipping inside a program",
		UsageText: "chaff export --output PATH",
		Description: `The result classifies as the model does, is several times smaller, has no
record of documents, and cannot learn.

Example:
   chaff export -m tickets.chaff --output cmd/router/tickets.chaff`,
		Flags: []cli.Flag{model.flag(), outputFlag(&output, "write to `PATH`, which must not exist, or - for standard output")},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0); err != nil {
				return err
			}
			if output == "" {
				return errors.New("say where to write with --output PATH")
			}
			return model.view(func(m *classifier.Model) error {
				if output == "-" {
					return models.Export(os.Stdout, m)
				}
				return models.Create(output, func(w io.Writer) error { return models.Export(w, m) })
			})
		},
	}
}

func outputFlag(to *string, usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: usage, Destination: to, TakesFile: true}
}
