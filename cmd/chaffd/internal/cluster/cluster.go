// Package cluster keeps the models of several hosts the same, through Redis.
//
// Every change is an entry in one Redis stream, and every host applies the
// entries in order to its own files, which are all that classifying reads.
// Redis also holds a snapshot of all the models at one entry, for hosts that
// are new or whose next entry has been trimmed.
//
// Each entry has a random mark, and a host's files record the number and the
// mark of the last one applied. A host reads on and appends only while the
// stream has that very entry, so it notices when Redis has lost data, even if
// the numbers have been used again. The longer history then prevails: a host
// that is ahead of Redis restores Redis, and any other takes the snapshot,
// after copying its own files aside, and then publishes again what only it had.
// docs/redis.md has the operator's view.
package cluster

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
)

const (
	// defaultSettle is longer than a running host takes to notice that Redis
	// is back: go-redis may wait a second between attempts to connect.
	defaultSettle        = 3 * time.Second
	defaultSnapshotAfter = 1 << 20
)

// Config sets up a Node.
type Config struct {
	URL   string        // of Redis, or with master_name of its Sentinels
	Store *server.Store // opened with MayBeEmpty
	Log   *slog.Logger

	// Settle is how long learning pauses after a start or a break, so that the host with
	// the longest history can restore it first. Zero means three seconds.
	Settle time.Duration

	// SnapshotAfter is the least number of bytes of entries between two
	// snapshots. Zero means 1 MiB.
	SnapshotAfter int64
}

// A Node is one host's part in a cluster, and its server.Learner. It is safe
// for concurrent use.
type Node struct {
	config Config
	redis  *database
	stop   context.CancelFunc
	done   sync.WaitGroup // the follower
	wanted atomic.Bool    // a client has asked for a change

	mu      sync.Mutex
	status  status
	changed chan struct{} // closed when status changes
	results [1024]result  // of the latest entries, by sequence
}

// A status is what the follower tells the rest of the node.
type status struct {
	at      position  // of the host's files
	head    uint64    // the stream's last sequence, when it was last seen
	inStep  bool      // the stream had the entry at
	err     error     // why it is not in step, unless that is about to pass
	breaks  int       // how often it has fallen out of step
	resume  time.Time // when learning may go on after the last break
	current time.Time // when the host last had every entry
}

// Start starts to follow the stream. It fails only for a bad URL: while Redis
// cannot be reached, the node keeps trying.
func Start(config Config) (*Node, error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Settle = cmp.Or(config.Settle, defaultSettle)
	config.SnapshotAfter = cmp.Or(config.SnapshotAfter, defaultSnapshotAfter)
	db, err := connect(config.URL)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	n := &Node{config: config, redis: db, stop: stop, status: status{current: time.Now()}, changed: make(chan struct{})}
	f := &follower{Node: n, files: replica{config.Store}}
	n.done.Go(func() { f.run(ctx) })
	return n, nil
}

// Close stops the node, and returns once it no longer uses the store.
func (n *Node) Close() error {
	n.stop()
	err := n.redis.client.Close() // which interrupts a read
	n.done.Wait()
	return err
}

// update changes the status, and wakes all that wait for it.
func (n *Node) update(change func(*status)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(&n.status)
	close(n.changed)
	n.changed = make(chan struct{})
}

// watch returns the status, and a channel that is closed when it changes.
func (n *Node) watch() (status, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.status, n.changed
}

// Register adds the node's metrics. Reading them makes no call to Redis.
func (n *Node) Register(registry prometheus.Registerer) {
	gauge := func(name, help string, value func(status) float64) {
		promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{Name: "chaff_cluster_" + name, Help: help}, func() float64 {
			s, _ := n.watch()
			return value(s)
		})
	}
	gauge("position", "The number of the last entry that this host has applied.",
		func(s status) float64 { return float64(s.at.sequence) })
	gauge("lag_entries", "Entries that Redis was last seen to have and this host has not applied.",
		func(s status) float64 { return float64(s.head - min(s.head, s.at.sequence)) })
	gauge("lag_seconds", "Time since this host was last known to have every entry.",
		func(s status) float64 { return time.Since(s.current).Seconds() })
	gauge("in_step", "1 while this host follows the stream, and otherwise 0.", func(s status) float64 {
		if s.inStep {
			return 1
		}
		return 0
	})
}
