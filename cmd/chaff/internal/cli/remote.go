package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/corpus/imap"
)

// remoteFlags say how to get into an IMAP account.
type remoteFlags struct {
	passwordCommand, tokenCommand, junk string
}

func (r *remoteFlags) flags() []cli.Flag {
	return []cli.Flag{
		stringFlag("password-command", "a shell `COMMAND` that prints an IMAP account's password; else it is asked for", &r.passwordCommand),
		stringFlag("token-command", "a shell `COMMAND` that prints an IMAP account's OAuth token", &r.tokenCommand),
		stringFlag("junk-folder", "the `NAME` of an IMAP account's junk folder, if it is not found", &r.junk),
	}
}

// account returns the IMAP account at an address.
func (r *remoteFlags) account(ctx context.Context, address string) (*imap.Account, error) {
	a, err := imap.Parse(address)
	if err != nil {
		return nil, err
	}
	a.Junk = r.junk
	switch {
	case r.passwordCommand != "" && r.tokenCommand != "":
		return nil, errors.New("give --password-command or --token-command, not both")
	case r.tokenCommand != "": // a token expires, so each connection asks
		a.Token = func() (string, error) { return secretFrom(ctx, "--token-command", r.tokenCommand) }
	case r.passwordCommand != "":
		a.Password = sync.OnceValues(func() (string, error) { return secretFrom(ctx, "--password-command", r.passwordCommand) })
	default:
		a.Password = sync.OnceValues(func() (string, error) { return askPassword(a) })
	}
	return a, nil
}

// withServers returns the sources with a Server for each IMAP account among them. The
// connections stay open until the process ends.
func (r *remoteFlags) withServers(sources ...corpus.Source) (resolved []corpus.Source, err error) {
	for _, s := range sources {
		if imap.IsURL(s.Path) {
			a, err := r.account(context.Background(), s.Path)
			if err != nil {
				return nil, err
			}
			s.Path, s.Server = a.String(), a
		}
		resolved = append(resolved, s)
	}
	return resolved, nil
}

// secretFrom returns the first line that a command prints. The command may hold the
// secret, so no error repeats it.
func secretFrom(ctx context.Context, flag, command string) (string, error) {
	const patience = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	cmd.WaitDelay = time.Second                 // for an agent that it has started, and that keeps its output open
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr // it may ask for a passphrase
	out, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("%s failed: %w", flag, err)
	}
	line, _, _ := strings.Cut(string(out), "\n")
	line = strings.TrimSuffix(line, "\r")
	if line == "" {
		return "", fmt.Errorf("%s printed nothing on its first line", flag)
	}
	return line, nil
}

func askPassword(a *imap.Account) (string, error) {
	stdin := int(os.Stdin.Fd())
	state, err := term.GetState(stdin)
	if err != nil {
		return "", errors.New("there is no terminal on which to ask for the password: give --password-command or --token-command")
	}
	// An interrupt must not leave the terminal without its echo.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer close(interrupts)
	defer signal.Stop(interrupts)
	go func() {
		if _, interrupted := <-interrupts; interrupted {
			_ = term.Restore(stdin, state) // nothing more can be done
			os.Exit(exitError)
		}
	}()
	fmt.Fprintf(os.Stderr, "Password for %s: ", printable(a.String()))
	password, err := term.ReadPassword(stdin)
	fmt.Fprintln(os.Stderr)
	return string(password), err
}
