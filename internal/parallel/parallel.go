// Package parallel maps a sequence on all cores and keeps its order.
package parallel

import (
	"iter"
	"runtime"
)

// Items are handed to workers in chunks, so that passing them costs little.
const (
	chunkItems = 128
	chunkBytes = 256 << 10
)

// Map calls work for each item on all cores, and then use with its result, in
// order and on the calling goroutine, where items also runs. It stops at the
// first error from use. Size gives the memory that an item holds, by which the
// items in flight are bounded.
//
// A sequence that fits one chunk starts no goroutine. Work must not panic, and
// has returned for every item when Map does.
func Map[Item, Result any](items iter.Seq[Item], size func(Item) int, work func(Item) Result, use func(Item, Result) error) (err error) {
	type chunk struct {
		items   []Item
		results []Result
		done    chan struct{}
	}
	run := func(c *chunk) {
		c.results = make([]Result, len(c.items))
		for i, item := range c.items {
			c.results[i] = work(item)
		}
		close(c.done)
	}
	var queue []*chunk
	var todo chan *chunk
	// finish uses the oldest chunk, and works on others while it waits. The
	// caller is thus one of the workers, and no core idles while it reads.
	finish := func() {
		c := queue[0]
		for waiting := true; waiting; {
			select {
			case <-c.done:
				waiting = false
			default:
				select {
				case <-c.done:
				case other := <-todo:
					run(other)
				}
			}
		}
		for i := 0; i < len(c.items) && err == nil; i++ {
			err = use(c.items[i], c.results[i])
		}
		queue[0], queue = nil, queue[1:]
	}

	next, bytes := &chunk{done: make(chan struct{})}, 0
	for item := range items {
		next.items, bytes = append(next.items, item), bytes+size(item)
		if len(next.items) < chunkItems && bytes < chunkBytes {
			continue
		}
		if todo == nil {
			workers := runtime.GOMAXPROCS(0)
			todo = make(chan *chunk, 4*workers)
			defer close(todo)
			for range workers - 1 {
				go func() {
					for c := range todo {
						run(c)
					}
				}()
			}
		}
		todo <- next
		queue = append(queue, next)
		next, bytes = &chunk{done: make(chan struct{})}, 0
		if len(queue) == cap(todo) {
			finish()
		}
		if err != nil {
			break
		}
	}
	run(next)
	for queue = append(queue, next); len(queue) > 0; {
		finish()
	}
	return err
}
