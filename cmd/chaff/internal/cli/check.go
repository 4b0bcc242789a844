package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"
)

func checkCommand() *cli.Command {
	var model modelFlags
	return &cli.Command{
		Usage:     "verify the whole model",
		UsageText: "chaff check",
		Description: `Verifies every checksum, and that the counts are the sum of what the documents
added. It exits 2 if the model is damaged, and never changes it.

Example:
   chaff check -m backup/model.chaff`,
		Flags: []cli.Flag{model.flag()},
		Action: func(c *cli.Context) error {
			file, err := model.open()
			if err = cmp.Or(wantArgs(c, 0), err); err != nil {
				return err
			}
			if err := file.Check(); err != nil {
				return err
			}
			return printLines("ok: the model is whole")
		},
	}
}
