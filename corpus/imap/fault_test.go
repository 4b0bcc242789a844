//go:build unix

package imap_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/corpus/imap/imaptest"
	"github.com/chaff/chaff/internal/testkit"
)

// Each run of the command is killed, or loses its connection, at a random point of its
// talk with the server or a little after.
func TestKillsAndDropsLoseNothing(t *testing.T) {
	runs := 200
	if testing.Short() {
		runs = 20
	}
	t.Parallel()
	for name, hidden := range map[string][]string{"with MOVE": nil, "without MOVE": {"MOVE"}, "without UIDPLUS too": {"MOVE", "UIDPLUS"}, "Cyrus": nil} {
		t.Run(name, func(t *testing.T) {
			start, config := dovecot, without(hidden...)
			if name == "Cyrus" {
				start, config = cyrus, ""
			}
			c := newScene(t, start(t, config), "Junk")
			c.once()
			c.arrives(inbox, ham, goimap.FlagDeleted)
			random, broken := rand.New(rand.NewPCG(1, 2)), 0
			var wanted, unwanted [][]byte
			for broken < runs {
				if len(unwanted) <= broken/2 {
					wanted, unwanted = append(wanted, c.arrives(inbox, ham)), append(unwanted, c.arrives(inbox, spam))
				}
				if c.breakRun(random) {
					broken++
				}
			}
			c.proxy.Break(nil)
			c.once()
			c.wantNoneLost(wanted, unwanted, hidden == nil)
			c.wantCorrections()
		})
	}
}

// breakRun runs the command once, and reports whether it lasted until its fault.
func (c *scene) breakRun(random *rand.Rand) bool {
	const piecesInARun = 70
	cmd, left := c.command("watch", "--once"), random.IntN(piecesInARun)
	kills, delay, share := random.IntN(2) == 0, time.Duration(random.IntN(5000))*time.Microsecond, random.Float64()
	var struck atomic.Bool
	started := make(chan struct{})
	c.proxy.Break(func(data []byte, _ bool) (int, bool) {
		left--
		switch {
		case left != -1:
		case kills:
			<-started
			time.AfterFunc(delay, func() { struck.Store(cmd.Process.Kill() == nil) })
		default:
			struck.Store(true)
			return int(share * float64(len(data))), true
		}
		return len(data), false
	})
	var out bytes.Buffer
	cmd.Stderr = &out
	testkit.Check(c.T, cmd.Start())
	close(started)
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		c.Errorf("%v: %s", err, &out)
	}
	return struck.Load()
}

func (c *scene) wantNoneLost(wanted, unwanted [][]byte, hasMove bool) {
	c.Helper()
	kept, junked := c.Messages(inbox), c.Messages(c.junk)
	count := func(in []imaptest.Message, message []byte) int {
		return len(slices.DeleteFunc(slices.Clone(in), func(m imaptest.Message) bool { return m.Read || m.Deleted || !bytes.Equal(m.Data, message) }))
	}
	moved := 0
	for i := range wanted {
		if count(kept, wanted[i]) != 1 || count(junked, wanted[i]) != 0 {
			c.Errorf("ham %d is not in the inbox alone, unread", i)
		}
		if n := count(kept, unwanted[i]) + count(junked, unwanted[i]); n == 0 || n > 1 && hasMove {
			c.Errorf("there are %d unread copies of spam %d", n, i)
		}
		moved += 1 - count(kept, unwanted[i])
	}
	if c.Logf("%d of %d spam were moved, and junk has %d more", moved, len(unwanted), len(junked)-40); moved < len(unwanted) || !kept[40].Deleted {
		c.Error("not all were moved, or another client's deleted message is gone")
	}
}

func TestASilentConnectionIsReplaced(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	w := c.watcher()
	w.Account.Timeout = 2 * time.Second
	c.run(w)
	c.proxy.Break(func([]byte, bool) (int, bool) { return 0, false })
	caught := c.arrives(inbox, spam)
	c.await("a second pause", func() bool { return c.told("trying again in 2s") })
	c.proxy.Break(nil)
	c.await("the move", func() bool { return c.liesIn("Junk", caught) })
}

// Gmail does this.
func TestAServerMayHangUpOnAMove(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	c.once()
	c.proxy.Break(func(data []byte, _ bool) (int, bool) {
		if bytes.Contains(data, []byte("COPYUID")) {
			return 0, true
		}
		return len(data), false
	})
	caught := c.arrives(inbox, spam)
	c.once()
	c.wantIn("Junk", caught)
	c.wantCorrections()
}

func TestAMessageThatTheServerCannotReadStopsNothing(t *testing.T) {
	s := dovecot(t, "")
	c := newScene(t, s, "Junk")
	c.once()
	s.Write("mail/"+c.Username+"/new/1799000000.damaged,S=99999,W=99999", "Subject: shorter than its name says\n\n")
	caught := c.arrives(inbox, spam)
	c.once()
	if len(c.find("Junk", caught)) != 1 || !c.told("the server did not send it") {
		t.Errorf("the spam was not moved, or the watcher told only %q", c.lines)
	}
}

func TestABusyServerIsAskedAgain(t *testing.T) {
	s := dovecot(t, "")
	for _, answer := range []string{"OK List", "OK [READ-ONLY]", "OK Search", "OK [READ-WRITE]"} {
		c, refused := newScene(t, s, "Junk"), false
		c.once()
		caught := c.arrives(inbox, spam)
		c.proxy.Break(func(data []byte, _ bool) (int, bool) {
			if i := bytes.Index(data, []byte(answer)); i >= 0 && !refused {
				refused = copy(data[i:], "NO") > 0
			}
			return len(data), false
		})
		c.once()
		if c.wantIn("Junk", caught); !c.told("trying again") {
			t.Errorf("refusing %q went unnoticed", answer)
		}
	}
}
