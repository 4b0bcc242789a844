package server

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// ErrBusy is why a connection past the limit is refused.
var ErrBusy = errors.New("too many connections: try again later, or raise --max-connections")

const (
	acceptPause  = 50 * time.Millisecond // after a failure, such as running out of descriptors
	lingerTime   = time.Second
	maxLingering = 64 // refused connections that are given time to read why
)

// Limit returns a listener that keeps to the limit on connections. Those past
// it are sent refusal and closed. Its Accept fails only once it is closed.
func (c *Core) Limit(listener net.Listener, protocol, refusal string) net.Listener {
	l := c.newLimiter(listener, protocol)
	l.refusal = refusal
	return l
}

// Queue is like Limit, but connections past the limit wait, in the system's backlog.
func (c *Core) Queue(listener net.Listener, protocol string) net.Listener {
	l := c.newLimiter(listener, protocol)
	l.queues = true
	return l
}

type limiter struct {
	net.Listener
	core      *Core
	request   Request
	gauge     prometheus.Gauge
	open      slots
	queues    bool
	refusal   string
	lingering atomic.Int64
}

func (c *Core) newLimiter(listener net.Listener, protocol string) *limiter {
	return &limiter{
		Listener: listener, core: c, request: Request{Protocol: protocol},
		gauge: c.Metrics.connections.WithLabelValues(protocol), open: make(slots, c.MaxConnections),
	}
}

func (l *limiter) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return nil, err
		case err != nil:
			l.core.Failed(l.request, err)
			time.Sleep(acceptPause)
		case l.admit():
			l.gauge.Inc()
			return &counted{Conn: conn, limiter: l}, nil
		default:
			l.core.Failed(l.request, ErrBusy)
			go l.refuse(conn)
		}
	}
}

// admit takes a place for a connection, and reports whether there was one.
func (l *limiter) admit() bool {
	if !l.queues {
		return l.open.tryTake()
	}
	l.open.take()
	return true
}

func (l *limiter) refuse(conn net.Conn) {
	defer l.lingering.Add(-1)
	if l.lingering.Add(1) <= maxLingering && l.refusal != "" {
		Refuse(conn, l.refusal)
	}
	_ = conn.Close() // there is nobody to tell
}

// Refuse sends a last reply to a client that may still be sending. It discards
// that for a moment, since closing on unread data could destroy the reply.
func Refuse(conn net.Conn, reply string) {
	_ = conn.SetDeadline(time.Now().Add(lingerTime)) // if this fails, so does the write
	if _, err := io.WriteString(conn, reply); err == nil && closeWrite(conn) == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// A counted connection gives up its place when it is closed.
type counted struct {
	net.Conn
	limiter *limiter
	closed  atomic.Bool
}

func (c *counted) CloseWrite() error { return closeWrite(c.Conn) }

func (c *counted) Close() error {
	if !c.closed.Swap(true) {
		c.limiter.open.release()
		c.limiter.gauge.Dec()
	}
	return c.Conn.Close()
}
