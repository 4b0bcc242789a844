// Package cli is the chaff command: a file for each subcommand, and the flags
// and reading that they share.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/models"
)

// exitError is the exit code of a failure, in every command but filter.
const exitError = 2

// An exitCode ends the command quietly: whatever there was to say has been said.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// commands lists the subcommands. Only the one that is run is built, since the
// program starts once for each message.
var commands = [...]struct {
	name  string
	build func() *cli.Command
}{
	{"train", trainCommand},
	{"classify", classifyCommand},
	{"explain", explainCommand},
	{"filter", filterCommand},
	{"watch", watchCommand},
	{"forget", forgetCommand},
	{"corrections", correctionsCommand},
	{"report", reportCommand},
	{"eval", evalCommand},
	{"tune", tuneCommand},
	{"info", infoCommand},
	{"check", checkCommand},
	{"refit", refitCommand},
	{"export", exportCommand},
	{"rename-class", renameClassCommand},
	{"remove-class", removeClassCommand},
}

// newApp returns the command with the named subcommand or, if there is none of
// that name, with all.
func newApp(only string) *cli.App {
	app := &cli.App{
		Name: "chaff", HelpName: "chaff",
		Usage:     "a naive Bayes spam filter and text classifier",
		UsageText: "chaff COMMAND [options] [PATH...]",
		Description: `Examples:
   chaff train ~/Maildir
   chaff classify new.eml
   chaff help train`,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
		Action: func(c *cli.Context) error {
			if c.NArg() > 0 {
				return fmt.Errorf("unknown command %q: see chaff help", c.Args().First())
			}
			return cli.ShowAppHelp(c)
		},
	}
	for _, c := range commands {
		if c.name == only {
			app.Commands = []*cli.Command{subcommand(c.name, c.build)}
			return app
		}
	}
	for _, c := range commands {
		app.Commands = append(app.Commands, subcommand(c.name, c.build))
	}
	app.Version = program.Version()
	return app
}

func subcommand(name string, build func() *cli.Command) *cli.Command {
	c := build()
	c.Name, c.OnUsageError, c.HideHelpCommand = name, usageError, true
	return c
}

func usageError(c *cli.Context, err error, isSubcommand bool) error {
	if isSubcommand {
		return fmt.Errorf("%w: see chaff help %s", err, c.Command.Name)
	}
	return fmt.Errorf("%w: see chaff help", err)
}

// Main runs the command and returns its exit code.
func Main(args []string) int {
	name, rest := splitCommand(args[1:])
	app := newApp(name)
	var err error
	if len(app.Commands) == 1 {
		rest, err = arrange(app.Commands[0], rest)
		args = append([]string{args[0], name}, rest...)
	}
	if err == nil {
		err = app.Run(args)
	}
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	}
	warn(err)
	if name == "filter" {
		return exitTempFail
	}
	return exitError
}

// warn reports an error.
func warn(err error) { warnWithFlags(err.Error()) }

func warnWithFlags(warning string) { note(withFlags(warning)) }

// withFlags rewords the library's advice, which names the field to set, so that
// it names the flag that sets the field.
func withFlags(advice string) string {
	return strings.NewReplacer(
		"Source.Label", "--ham, --spam or --class",
		"Source{Label: ham}", "--ham PATH",
		"Source{Label: spam}", "--spam PATH",
		"Source{Label: NAME}", "--class",
		"Options.Lines", "--lines",
		"Options.Encoding", "--encoding",
		"Options.LabelColumn", "--label-column",
		"Options.TextColumns", "--text-column",
		"Options.Delimiter", "--delimiter",
		"Options.Header", "--header",
		"Options.NoHeader", "--no-header",
		"Framing(Single)", "--single",
		"Settings.Kind", "--kind",
		"Account.Password", "--password-command",
		"Account.Token", "--token-command",
		"Account.Junk", "--junk-folder",
		models.ErrReplica.Error(), models.ErrReplica.Error()+": send each message to chaffd instead, with spamc -L or a POST to /learn; "+
			"or, to leave the cluster, stop chaffd and run chaffd --detach",
	).Replace(advice)
}

// note writes a line to standard error.
func note(text string) { fmt.Fprintln(os.Stderr, "chaff:", printable(text)) }
