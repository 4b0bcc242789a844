package main

import (
	"bufio"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

// floodLog starts a chaffd whose log is not being read, and has it drop lines.
func floodLog(t *testing.T) (*daemon, *os.File) {
	unread, log, err := os.Pipe()
	testkit.Check(t, err)
	t.Cleanup(func() { _, _ = unread.Close(), log.Close() })
	d := newDaemon(t, "-m", mailtest.Model(t))
	d.cmd.Stderr = log
	d.launch(t)

	request := servertest.Spamd("CHECK", "a", "User: "+strings.Repeat("\x01", 256)) // which is logged in over 1 kB
	for range 3 * maxUnwritten / 1000 {
		if reply, err := servertest.Exchange(d.spamd, request); !strings.Contains(reply, "Spam: False") {
			t.Fatalf("the reply is %q, %v", reply, err)
		}
	}
	if dropped, err := d.metric("chaff_log_dropped_total"); dropped == 0 {
		t.Fatalf("no line was dropped: %v", err)
	}
	return d, unread
}

func TestUnreadLogStopsNeitherMailNorTheExit(t *testing.T) {
	d, _ := floodLog(t)
	d.stop(t)
}

func TestLogSaysWhatItDropped(t *testing.T) {
	d, log := floodLog(t)
	testkit.Check(t, log.SetReadDeadline(time.Now().Add(servertest.Patience)))
	lines := bufio.NewScanner(log)
	for !strings.Contains(lines.Text(), "lines were dropped") {
		if !lines.Scan() {
			t.Fatalf("the log ended without saying so: %v", lines.Err())
		}
	}
	d.stop(t)
}
