package main

import (
	"io"
	"sync"
	"time"
)

const (
	batchTime = 50 * time.Millisecond
	batchSize = 32 << 10
)

// A batchWriter gathers log lines, so that a busy server makes one system call
// for many messages. No line waits longer than batchTime.
type batchWriter struct {
	w     io.Writer
	mu    sync.Mutex
	lines []byte
}

func (b *batchWriter) Write(line []byte) (int, error) {
	b.mu.Lock()
	if len(b.lines) == 0 {
		time.AfterFunc(batchTime, b.flush)
	}
	b.lines = append(b.lines, line...)
	full := len(b.lines) >= batchSize
	b.mu.Unlock()
	if full {
		b.flush()
	}
	return len(line), nil
}

func (b *batchWriter) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.lines) > 0 {
		_, _ = b.w.Write(b.lines) // there is nowhere else to report it
		b.lines = b.lines[:0]
	}
}
