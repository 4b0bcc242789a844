package cli

import "github.com/urfave/cli/v2"

// exitTempFail tells a mail server to try again later.
const exitTempFail = 75

func filterCommand() *cli.Command { return &cli.Command{} }
