package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/internal/program"
)

const (
	defaultSpamd  = "127.0.0.1:783" // where spamc and Exim look
	redisVariable = "CHAFF_REDIS"
	minToken      = 16
)

// options are what the command line says.
type options struct {
	model, users        string
	spamd, milter, http string
	redis               string
	detach              bool
	allowLearn, trial   bool
	rejectAt            float64
	token               string
	socketMode          fs.FileMode
	logLevel            slog.Level

	maxSize, maxTemp, maxUsersSize int64 // in MiB
	maxConnections, maxOpen        int
	timeout                        time.Duration
}

func newApp() *cli.App {
	o := options{socketMode: 0o660}
	return &cli.App{
		Name: "chaffd", HelpName: "chaffd", Version: program.Version(),
		Usage:     "serve a chaff model to mail servers and programs",
		UsageText: "chaffd [--spamd ADDR] [--milter ADDR] [--http ADDR] [--allow-learn] [--users DIR] [--redis URL]",
		Description: `ADDR is host:port, :port for loopback, or the path of a Unix socket. Given none,
chaffd speaks spamd on ` + defaultSpamd + `. It sees changes to the model at once,
and on SIGTERM it finishes the requests under way.

Examples:
   chaffd --spamd :7830 &
   spamc -p 7830 < message.eml

   chaffd -m /var/lib/chaff/model.chaff --milter :7831 --reject 12
   chaffd --spamd /run/chaff/spamd.sock --allow-learn --users /var/lib/chaff/users

   chaffd -m tickets.chaff --http :7832 &
   curl --data-binary 'my invoice is wrong' 127.0.0.1:7832/classify`,
		Flags:           o.flags(),
		HideHelpCommand: true,
		ExitErrHandler:  func(*cli.Context, error) {},
		OnUsageError:    func(_ *cli.Context, err error, _ bool) error { return fmt.Errorf("%w: see chaffd --help", err) },
		Action: func(c *cli.Context) error {
			if err := o.check(c); err != nil {
				return err
			}
			return serve(c.Context, &o, c.App.ErrWriter)
		},
	}
}

func (o *options) flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "model", Aliases: []string{"m"}, Destination: &o.model, Usage: "the shared model's `FILE`; else $CHAFF_MODEL, else chaff/model.chaff in your data folder"},
		&cli.StringFlag{Name: "spamd", Destination: &o.spamd, Usage: "serve spamc, Exim and Haraka on `ADDR`"},
		&cli.StringFlag{Name: "milter", Destination: &o.milter, Usage: "serve Postfix and Sendmail on `ADDR`"},
		&cli.StringFlag{Name: "http", Destination: &o.http, Usage: "serve JSON, a health check and metrics on `ADDR`"},
		&cli.BoolFlag{Name: "allow-learn", Destination: &o.allowLearn, DisableDefaultText: true, Usage: "let clients learn and forget"},
		&cli.StringFlag{Name: "token-file", Action: o.readToken, Usage: "the `FILE` with the secret that learning over HTTP needs"},
		&cli.StringFlag{Name: "users", Destination: &o.users, Usage: "keep a personal model for each user in `DIR`"},
		&cli.StringFlag{Name: "redis", Destination: &o.redis, Usage: "share all learning with other hosts through the Redis at `URL`; else $" + redisVariable + ", which hides a password from ps"},
		&cli.BoolFlag{Name: "detach", Destination: &o.detach, DisableDefaultText: true, Usage: "make ordinary models of those that --redis kept in step, and exit"},
		&cli.Float64Flag{Name: "reject", Destination: &o.rejectAt, DefaultText: "never", Usage: "have the milter reject spam from this `SCORE` up, 5 to 50"},
		&cli.BoolFlag{Name: "trial", Destination: &o.trial, DisableDefaultText: true, Usage: "write and rename X-Chaff alone, to run beside another filter"},
		&cli.StringFlag{Name: "socket-mode", Value: "660", Action: o.setSocketMode, Usage: "the permissions of Unix sockets, in `OCTAL`"},
		&cli.Int64Flag{Name: "max-size", Destination: &o.maxSize, Value: server.DefaultMaxSize >> 20, Usage: "the largest message, in `MIB`"},
		&cli.Int64Flag{Name: "max-temp", Destination: &o.maxTemp, Value: server.DefaultMaxTemp >> 20, Usage: "the room for all messages in temporary files, in `MIB`"},
		&cli.Int64Flag{Name: "max-users-size", Destination: &o.maxUsersSize, Value: server.DefaultMaxUsersSize >> 20, Usage: "the room for all personal models, in `MIB`"},
		&cli.IntFlag{Name: "max-connections", Destination: &o.maxConnections, Value: server.DefaultMaxConnections, Usage: "accept `N` connections at once on each address"},
		&cli.IntFlag{Name: "max-open-models", Destination: &o.maxOpen, Value: server.DefaultMaxOpen, Usage: "keep `N` personal models open"},
		&cli.DurationFlag{Name: "timeout", Destination: &o.timeout, Value: server.DefaultTimeout, Usage: "the `TIME` allowed to send a request, to learn, and to drain"},
		&cli.StringFlag{Name: "log-level", Value: "info", Action: o.setLogLevel, Usage: "the `LEVEL` info logs each message, and warn only failures"},
	}
}

func (o *options) readToken(_ *cli.Context, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%w: give --token-file a file that chaffd's user can read", err)
	}
	o.token = strings.TrimSpace(string(text))
	if len(o.token) < minToken || strings.ContainsAny(o.token, "\r\n") {
		return fmt.Errorf("%s must hold one line of at least %d characters: make one with openssl rand -hex 16", path, minToken)
	}
	return nil
}

func (o *options) setSocketMode(_ *cli.Context, text string) error {
	mode, err := strconv.ParseUint(text, 8, 9)
	if err != nil {
		return fmt.Errorf("--socket-mode %q is not a mode: give three octal digits, such as 660", text)
	}
	o.socketMode = fs.FileMode(mode)
	return nil
}

func (o *options) setLogLevel(_ *cli.Context, text string) error {
	if o.logLevel.UnmarshalText([]byte(text)) != nil {
		return fmt.Errorf("--log-level %q is not a level: give info, warn or error", text)
	}
	return nil
}

// check refuses options that cannot do what their user must have meant.
func (o *options) check(c *cli.Context) error {
	const maxMiB = 1 << 30
	switch {
	case c.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: chaffd takes only options, see chaffd --help", c.Args().First())
	case c.IsSet("reject") && !(o.rejectAt >= spam.Required && o.rejectAt <= spam.MaxPoints):
		return fmt.Errorf("give --reject a score from %v, where spam begins, to %v", spam.Required, spam.MaxPoints)
	case c.IsSet("reject") && (o.milter == "" || o.trial):
		return errors.New("only the milter rejects mail, and not on trial: give --reject with --milter and without --trial")
	case o.token != "" && (o.http == "" || !o.allowLearn):
		return errors.New("the token is for learning over HTTP: give --token-file with --http and --allow-learn")
	case min(o.maxSize, o.maxTemp, o.maxUsersSize) < 1 || max(o.maxSize, o.maxTemp, o.maxUsersSize) > maxMiB:
		return fmt.Errorf("give --max-size, --max-temp and --max-users-size in MiB, from 1 to %d", maxMiB)
	case o.maxConnections < 1 || o.maxOpen < 1 || o.timeout <= 0:
		return errors.New("give --max-connections, --max-open-models and --timeout values above 0")
	}
	o.redis = cmp.Or(o.redis, os.Getenv(redisVariable))
	if o.redis == "" && c.IsSet("redis") {
		return errors.New("--redis is empty: give it a URL, such as redis://127.0.0.1:6379")
	}
	if o.spamd == "" && o.milter == "" && o.http == "" {
		o.spamd = defaultSpamd
	}
	return nil
}
