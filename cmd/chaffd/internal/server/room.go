package server

import (
	"fmt"
	"time"
)

// The sizes of messages, in bytes.
const (
	// Small is what any connection may hold in memory. A message of this size
	// never waits for room, nor for a larger one.
	Small = 64 << 10

	// InMemory is the most of one message that is ever held in memory, and the
	// share by which the budgets are given out.
	InMemory = 1 << 20
)

// memoryBudget is for all messages that are not small, in bytes.
const memoryBudget = 32 << 20

var errNoRoom = fmt.Errorf("other messages fill the temporary space, which --max-temp raises: %w", ErrTryLater)

// A room is the memory and the temporary disk that all messages share. They take
// it as their bytes arrive, so that a client gets none on its word alone.
type room struct {
	memory, disk slots // one for each share

	// Half-received messages could fill the disk and all wait for each other.
	// So one at a time may go over the budget.
	overdraft slots

	// Messages on disk take turns to write a piece. If all could run at once, a
	// small message would wait for a core behind every one of them.
	writing slots
}

func newRoom(disk int64) *room {
	return &room{
		memory: make(slots, memoryBudget/InMemory), disk: make(slots, disk/InMemory),
		overdraft: make(slots, 1), writing: make(slots, halfTheCores()),
	}
}

// A claim is what one message has of a room: nothing, memory, or disk.
type claim struct {
	memory    bool
	disk      int64 // shares
	overdraft bool
	waited    bool
}

func (c *claim) onDisk() bool { return c.disk > 0 || c.overdraft }

// grow extends a claim to a message of size bytes: in memory if there is some
// at once, and else on disk, for which it waits up to patience at a time.
func (r *room) grow(c *claim, size int64, patience time.Duration) error {
	if size <= Small {
		return nil
	}
	if !c.memory && !c.onDisk() {
		c.memory = r.memory.tryTake()
	}
	if c.memory && size <= InMemory {
		return nil
	}
	for !c.overdraft && c.disk*InMemory < size {
		if r.disk.tryTake() {
			c.disk++
		} else if err := r.await(c, size, patience); err != nil {
			return err
		}
	}
	r.releaseMemory(c)
	return nil
}

func (r *room) await(c *claim, size int64, patience time.Duration) error {
	c.waited = true
	var overdraft slots // a message that needs just one share holds up no other while it waits
	if size > InMemory {
		overdraft = r.overdraft
	}
	select {
	case r.disk <- struct{}{}:
		c.disk++
	case overdraft <- struct{}{}:
		c.overdraft = true
	case <-time.After(patience):
		return errNoRoom
	}
	return nil
}

func (r *room) releaseMemory(c *claim) {
	if c.memory {
		r.memory.release()
		c.memory = false
	}
}

func (r *room) release(c *claim) {
	r.releaseMemory(c)
	for range c.disk {
		r.disk.release()
	}
	if c.overdraft {
		r.overdraft.release()
	}
	*c = claim{}
}
