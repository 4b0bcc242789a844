package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/eval"
	"github.com/chaff/chaff/models"
)

func exportCommand() *cli.Command {
	var model modelFlags
	var output string
	var maxSize int64
	return &cli.Command{
		Usage:     "write the counts alone, for shipping inside a program",
		UsageText: "chaff export --output PATH [--max-size SIZE]",
		Description: `The result classifies as the model does, is several times smaller, has no
record of documents, and cannot learn. With --max-size it lacks the counts that
say least, so measure it with chaff eval --model.

Examples:
   chaff export -m tickets.chaff --output cmd/router/tickets.chaff
   chaff export -m tickets.chaff --max-size 10MB --output small.chaff`,
		Flags: []cli.Flag{
			model.flag(), outputFlag(&output, "write to `PATH`, which must not exist, or - for standard output"),
			valueFlag("max-size", "drop the least useful counts to stay within `SIZE`, such as 10MB", sizeTo(&maxSize)),
		},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0); err != nil {
				return err
			}
			if output == "" {
				return errors.New("say where to write with --output PATH")
			}
			return model.view(func(m *classifier.Model) error { return export(m, output, maxSize) })
		},
	}
}

func export(m *classifier.Model, output string, maxSize int64) error {
	counts, kept, err := m.Export(maxSize)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return models.Write(w, counts) }
	summary := fmt.Sprintf("Kept %v of the counts, to stay within %s.", eval.Share(kept), sizeText(maxSize))
	if output == "-" {
		if err = write(os.Stdout); err == nil && maxSize > 0 {
			note(summary)
		}
		return err
	}
	if err = models.Create(output, write); err == nil && maxSize > 0 {
		return printLines(summary)
	}
	return err
}
