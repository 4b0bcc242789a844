package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

// TestSoak runs 200 clients while others learn, stall and disconnect.
// CHAFF_SOAK sets for how long, as in CHAFF_SOAK=1m.
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("CHAFF_SOAK"), "3s"))
	testkit.Check(t, err)
	path := mailtest.Model(t)
	d := start(t, "-m", path, "--allow-learn", "--users", t.TempDir(), "--max-open-models", "3", "--log-level", "error", "--timeout", "1m")
	model := mailtest.Open(t, path)
	idle, err := d.metric("go_goroutines")
	testkit.Check(t, err)

	// Each message has a score of its own, so an answer that went to the wrong
	// client shows.
	var messages, answers []string
	words := strings.Fields(mailtest.Spam(t))
	for i := range 12 {
		message := mailtest.Ham(t) + strings.Join(words[len(words)-2*i:], " ") + "\n"
		messages, answers = append(messages, message), append(answers, judge(t, model, message))
	}

	ctx, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	var answered, learned atomic.Int64
	repeat := func(step func(n int) error) {
		clients.Go(func() {
			for n := 0; ctx.Err() == nil; n++ {
				if err := step(n); err != nil {
					t.Error(err)
					cancel()
				}
			}
		})
	}
	for client := range 200 {
		protocol := []string{"spamd", "spamd", "milter", "http"}[client%4]
		ask := d.askers()[protocol]
		repeat(func(n int) error {
			i := (client + n) % len(messages)
			if got, err := ask(messages[i]); got != answers[i] || err != nil {
				return errors.Join(err, fmt.Errorf("%s gives %s, want %s", protocol, got, answers[i]))
			}
			answered.Add(1)
			return nil
		})
	}
	for user := range 6 {
		repeat(func(n int) error {
			defer learned.Add(1)
			return learnAndForget(d.spamd, fmt.Sprint("User: user", user), messages[n%len(messages)])
		})
	}
	// The shared file is replaced too, by a copy, so that the answers stay.
	repeat(func(int) error {
		time.Sleep(50 * time.Millisecond)
		data, err := os.ReadFile(path)
		return cmp.Or(err, os.WriteFile(path+".new", data, 0o600), os.Rename(path+".new", path))
	})
	for address, start := range map[string]string{
		d.spamd:  "PROCESS SPAMC/1.5\r\nContent-length: 9999999\r\n\r\n" + strings.Repeat("a", 40_000),
		d.milter: "\x00\x00\x40\x00O",
		d.http:   "POST /classify HTTP/1.1\r\nHost: chaffd\r\nContent-Length: 9999999\r\n\r\na",
	} {
		for _, stall := range []time.Duration{5 * time.Millisecond, 100 * time.Millisecond, time.Second} {
			repeat(func(int) error {
				conn, err := servertest.Begin(address, start)
				if err != nil {
					return err
				}
				time.Sleep(stall)
				return conn.Close()
			})
		}
	}

	// The heap's goal is in proportion to what was live at the last collection.
	var heap []float64
	for range 12 {
		time.Sleep(length / 12)
		goal, err := d.metric("go_memstats_next_gc_bytes")
		if heap = append(heap, goal); err != nil {
			t.Error(err)
		}
	}
	cancel()
	clients.Wait()
	if early, late := slices.Max(heap[:6]), slices.Min(heap[9:]); late > 1.5*early+16<<20 {
		t.Errorf("the heap grew: %.0f", heap)
	}
	d.client.CloseIdleConnections()
	eventually(t, "every connection is released", func() bool {
		now, err := d.metric("go_goroutines")
		return err == nil && now <= idle+5
	})
	if open, err := d.metric("chaff_open_models"); open > 3 || err != nil {
		t.Errorf("%v models are open, %v", open, err)
	}
	resident, _ := d.metric("process_resident_memory_bytes")
	t.Logf("%d answers, %d corrections, %.0f bytes resident, heap goals %.0f", answered.Load(), learned.Load(), resident, heap)
	d.stop(t)
}

func learnAndForget(address, user, message string) error {
	for _, step := range [][2]string{{"Set: local", "DidSet"}, {"Remove: local", "DidRemove"}} {
		reply, err := servertest.Exchange(address, servertest.Spamd("TELL", message, user, "Message-class: spam", step[0]))
		if !strings.Contains(reply, step[1]) {
			return errors.Join(err, fmt.Errorf("%s is answered with %q", step[0], reply))
		}
	}
	return nil
}
