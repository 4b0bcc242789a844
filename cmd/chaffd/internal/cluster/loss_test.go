package cluster

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/testkit"
)

func TestRedisComesBackEmpty(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a, b := startHost(t, r).teach(0, 20), startHost(t, r)
	converge(a.content(), b)
	r.kill()
	if _, err := a.try("", "spam", digestOf(testkit.Message("spam", 1000))); !errors.Is(err, server.ErrTryLater) {
		t.Errorf("with Redis down, learning gave %v", err)
	}
	r.start()
	converge(alone(t, 0, 30), b.teach(20, 30), a, startHost(t, r))
	if len(a.kept())+len(b.kept()) != 0 {
		t.Error("a host took the snapshot")
	}
}

func TestKeysAreDeleted(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a := startHost(t, r).teach(0, 5)
	for i, key := range []string{streamKey, manifestKey, snapshotKey} {
		testkit.Check(t, r.Del(t.Context(), key).Err())
		fresh := startHost(t, r)
		converge(a.teach(5+5*i, 10+5*i).content(), fresh)
		fresh.halt()
	}
	converge(alone(t, 0, 20), a)
}

func TestTheHostThatIsFurthestRestoresAnEmptyRedis(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	behind, ahead := startHost(t, r).teach(0, 10), startHost(t, r)
	behind.halt()
	ahead.teach(10, 20).halt()
	testkit.Check(t, r.FlushAll(t.Context()).Err())
	converge(alone(t, 0, 10), behind.start())
	converge(alone(t, 0, 20), ahead.start(), behind)
}

// rewound returns two stopped hosts, which have 20 and 10 entries, and a Redis
// that has come back from a save at 10.
func rewound(t *testing.T) (ahead, level *host) {
	r := startRedis(t)
	level, ahead = startHost(t, r).teach(0, 10), startHost(t, r)
	level.halt()
	testkit.Check(t, r.Save(t.Context()).Err())
	ahead.teach(10, 20).halt()
	r.kill()
	if r.start(); r.entries() != 11 {
		t.Fatalf("Redis came back with %d entries", r.entries())
	}
	return ahead, level
}

func TestRedisComesBackBehind(t *testing.T) {
	t.Parallel()
	ahead, level := rewound(t)
	level.start()
	converge(alone(t, 0, 30), ahead.start().teach(20, 30), level)
}

func TestSequenceNumbersAreUsedAgain(t *testing.T) {
	t.Parallel()
	for name, reused := range map[string]int{"fewer": 5, "as many": 10, "more": 15} {
		t.Run(name, func(t *testing.T) {
			winner, loser := rewound(t)
			loser.start().teach(100, 100+reused)
			merged := newHost(t, "").train(0, 10)
			if reused >= 10 {
				winner, loser = loser, winner
				merged.train(100, 100+reused).train(10, 20)
			} else {
				merged.train(10, 20).train(100, 100+reused)
			}
			lost := loser.content()
			for _, h := range []*host{winner, loser} {
				if h.Node == nil {
					h.start()
				}
			}
			converge(merged.content(), winner, loser)
			if kept := loser.kept(); len(kept) != 1 || keptContent(kept[0]) != lost {
				t.Errorf("the shorter history is not in %q", kept)
			}
			converge(loser.teach(200, 205).content(), winner)
		})
	}
}

func TestAFullRedisRefusesLearningButIsFollowed(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	behind, a := startHost(t, r).teach(0, 2), startHost(t, r)
	behind.halt()
	a.teach(2, 5)
	testkit.Check(t, r.ConfigSet(t.Context(), "maxmemory", "1").Err())
	converge(alone(t, 0, 5), a, behind.start(), startHost(t, r))
	_, err := a.try("", "spam", digestOf(testkit.Message("spam", 1000)))
	if !errors.Is(err, server.ErrTryLater) || !strings.Contains(err.Error(), "full, so raise its maxmemory") {
		t.Errorf("learning gave %v", err)
	}
	testkit.Check(t, r.ConfigSet(t.Context(), "maxmemory", "0").Err())
	converge(alone(t, 0, 10), a.teach(5, 10), behind)
}

func TestASilentRedisIsATemporaryFailure(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a := newHost(t, r.url()+"?read_timeout=2s").start().teach(0, 5)
	testkit.Check(t, r.Do(t.Context(), "client", "pause", patience.Milliseconds(), "write").Err())
	user, label, message := lesson(5)
	if _, err := a.try(user, label, digestOf(message)); !errors.Is(err, server.ErrTryLater) || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("learning gave %v", err)
	}
	testkit.Check(t, r.ClientUnpause(t.Context()).Err())
	if converge(alone(t, 0, 10), a.teach(5, 10)); r.entries() != 11 {
		t.Errorf("the stream has %d entries", r.entries())
	}
}
