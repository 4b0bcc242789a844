package main

import (
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	batchTime    = 50 * time.Millisecond // between writes, so that a busy server makes one for many messages
	maxUnwritten = 4 << 20               // bytes of lines that may wait
	closeTime    = 2 * time.Second       // for the last of them to be written
)

// A logWriter writes log lines in the background, so that a log which nobody
// reads holds up no mail. When too many lines wait, it drops new ones.
type logWriter struct {
	w       io.Writer
	dropped atomic.Int64
	wake    chan struct{} // there are lines
	closing chan struct{}
	closed  chan struct{}

	mu    sync.Mutex
	lines []byte
}

func newLogWriter(w io.Writer) *logWriter {
	l := &logWriter{w: w, wake: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{})}
	go l.run()
	return l
}

func (l *logWriter) register(registry prometheus.Registerer) {
	promauto.With(registry).NewCounterFunc(
		prometheus.CounterOpts{Name: "chaff_log_dropped_total", Help: "Log lines that were dropped because the log was not read."},
		func() float64 { return float64(l.dropped.Load()) })
}

// Write takes one line, and never waits for the log.
func (l *logWriter) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) >= maxUnwritten {
		l.dropped.Add(1)
		return len(line), nil
	}
	l.lines = append(l.lines, line...)
	select {
	case l.wake <- struct{}{}:
	default: // it has been woken already
	}
	return len(line), nil
}

func (l *logWriter) run() {
	defer close(l.closed)
	var batch []byte
	var reported int64
	for open := true; open; {
		select {
		case <-l.wake:
			time.Sleep(batchTime)
		case <-l.closing:
			open = false
		}
		l.mu.Lock()
		batch, l.lines = l.lines, batch[:0]
		dropped := l.dropped.Load()
		l.mu.Unlock()
		_, _ = l.w.Write(batch) // there is nowhere else to report it
		if dropped > reported {
			slog.New(slog.NewTextHandler(l.w, nil)).Warn("the log was not read, so lines were dropped", "lines", dropped-reported)
			reported = dropped
		}
	}
}

// close writes the lines that wait, unless the log is not being read.
func (l *logWriter) close() {
	close(l.closing)
	select {
	case <-l.closed:
	case <-time.After(closeTime):
	}
}
