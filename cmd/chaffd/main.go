// Command chaffd serves a chaff model over the spamd protocol, as a milter, and
// over HTTP. Run "chaffd --help" for its options.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	signal.Ignore(syscall.SIGPIPE, syscall.SIGHUP) // a closed log is no reason to stop, and there is nothing to reload
	ctx, restore := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, restore) // so that a second signal does not wait
	if err := newApp().RunContext(ctx, os.Args); err != nil {
		fmt.Fprintln(os.Stderr, "chaffd:", err)
		os.Exit(2)
	}
}
