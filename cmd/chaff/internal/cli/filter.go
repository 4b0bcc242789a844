package cli

import (
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/internal/program"
)

// exitTempFail tells a mail server to try again later.
const exitTempFail = 75

func filterCommand() *cli.Command {
	var (
		model modelFlags
		trial bool
	)
	return &cli.Command{
		Usage:     "stamp a verdict on one message, as it is delivered",
		UsageText: "chaff filter [--trial] < MESSAGE",
		Description: `Copies the message from standard input to standard output, and adds X-Spam-Status,
X-Spam-Level, X-Chaff and, on spam, X-Spam-Flag. Incoming fields of those
names get the prefix X-Chaff-Was-. It exits 0 whatever the verdict, and 75 (try
again later) on any failure. Until you have trained a model, mail is unsure.

Examples:
   chaff filter < message.eml
   chaff filter --trial --base /var/lib/chaff/model.chaff < message.eml

In .procmailrc:
   :0fwr
   | chaff filter`,
		Flags: append(model.flags(), boolFlag("trial", "write and rename X-Chaff alone, to run beside another filter", &trial)),
		Action: func(c *cli.Context) (err error) {
			// A closed pipe or a panic would end the process with a code that bounces the mail.
			signal.Ignore(syscall.SIGPIPE)
			defer program.Recover(&err)
			if err := wantArgs(c, 0); err != nil {
				return err
			}
			judge, err := model.openForDelivery()
			if err != nil {
				return err
			}
			mode := spam.Full
			if trial {
				mode = spam.Trial
			}
			_, err = spam.Filter(os.Stdout, os.Stdin, judge, mode)
			return err
		},
	}
}

// openForDelivery is open, except that a user who has not trained their default
// model yet has an empty one.
func (m *modelFlags) openForDelivery() (spam.Classifier, error) {
	file, err := m.open()
	if errors.Is(err, fs.ErrNotExist) && m.base == "" {
		if _, named, _ := program.ModelPath(m.model); !named {
			return classifier.New(classifier.Settings{})
		}
	}
	return file, err
}
