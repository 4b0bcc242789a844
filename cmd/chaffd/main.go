// Command chaffd serves a chaff model over the spamd protocol, as a milter, and
// over HTTP. Run "chaffd --help" for its options.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

// gcPercent has garbage come to a fifth of the live memory at most, where Go
// would let it double that. Nearly all of it is free of pointers, so collecting
// often costs little.
const gcPercent = 20

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	signal.Ignore(syscall.SIGPIPE, syscall.SIGHUP) // a closed log is no reason to stop, and there is nothing to reload
	ctx, restore := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, restore) // so that a second signal does not wait
	if err := newApp().RunContext(ctx, os.Args); err != nil {
		fmt.Fprintln(os.Stderr, "chaffd:", err)
		os.Exit(2)
	}
}
