package cli

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/corpus/imap"
)

type watcher struct {
	modelFlags
	remote remoteFlags
	imap.Watcher
	quiet bool
}

func watchCommand() *cli.Command {
	var w watcher
	return &cli.Command{
		Usage:     "filter an IMAP account, and learn from what you move",
		UsageText: "chaff watch [--once] [--dry-run] [--password-command CMD | --token-command CMD] ACCOUNT",
		Description: `ACCOUNT is imaps://USER@HOST[:PORT], or imap://… for STARTTLS. The first run learns
the account and moves nothing. From then on, new spam goes from the inbox to the
junk folder, and each message that you move into or out of that is a correction.
Nothing is ever deleted, rewritten or marked as read.

Examples:
   chaff watch imaps://ann@example.org@imap.example.org
   chaff watch --once --quiet imaps://ann@mail.example.org --password-command 'pass show mail'`,
		Flags: slices.Concat(w.flags(), w.remote.flags(), []cli.Flag{
			boolFlag("once", "look once and exit, as for cron", &w.Once),
			boolFlag("dry-run", "only tell what would be moved and learned", &w.DryRun),
			boolFlag("quiet", "print nothing but warnings and errors", &w.quiet),
		}),
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1); err != nil {
				return err
			}
			return w.run(c)
		},
	}
}

func (w *watcher) run(c *cli.Context) (err error) {
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if w.Account, err = w.remote.account(ctx, c.Args().First()); err != nil {
		return err
	}
	defer w.Account.Close()
	if err := w.findModels(); err != nil {
		return err
	}
	w.Warn = warnWithFlags
	w.Tell = func(line string) {
		if !w.quiet {
			fmt.Println(printable(line))
		}
	}
	if w.DryRun {
		w.Tell("This is a dry run: nothing is moved, and what is learned is not kept.")
	}
	return w.Run(ctx)
}

// findModels gives the Watcher the path of its model, and any base.
func (w *watcher) findModels() error {
	path, isNamed, err := program.ModelPath(w.model)
	switch {
	case err != nil:
		return err
	case isNamed:
		err = checkFolder(path)
	case !w.DryRun:
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	w.Model = path
	if err == nil && w.base != "" {
		w.Base, err = openExisting(w.base)
	}
	return err
}
