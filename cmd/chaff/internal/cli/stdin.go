package cli

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"
)

var errFraming = errors.New("--single and --marked are for messages on standard input: give no other path, and no --lines")

// readsOnlyStdin reports whether standard input is the one source.
func (s *sources) readsOnlyStdin() bool {
	return len(s.list) == 0 || len(s.list) == 1 && s.list[0].Path == "-"
}

// wantPiped fails if standard input is a terminal, where a command that was given
// no path would seem to hang.
func wantPiped(command string) error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return fmt.Errorf("no path was given, and standard input is a terminal: write chaff %[1]s PATH, or chaff %[1]s < MESSAGE", command)
	}
	return nil
}
