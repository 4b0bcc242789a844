package cli

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

const (
	meterStride   = 256 // documents between looks at the clock
	meterDelay    = time.Second
	meterInterval = 200 * time.Millisecond
)

// A meter shows on a terminal's standard error how many documents have been
// read, once the work has taken a while.
type meter struct {
	count  int
	next   time.Time
	shown  bool
	hidden bool // it is never shown
}

func (m *meter) tick() {
	m.count++
	switch {
	case m.count == meterStride:
		m.next = time.Now().Add(meterDelay)
	case m.count%meterStride == 0 && time.Now().After(m.next):
		m.next = time.Now().Add(meterInterval)
		m.show(plural(m.count, "document") + " read")
	}
}

func (m *meter) show(text string) {
	if !m.hidden && term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprint(os.Stderr, text, "\r")
		m.shown = true
	}
}

func (m *meter) clear() {
	if m.shown {
		fmt.Fprint(os.Stderr, "\x1b[K")
		m.shown = false
	}
}
