// Package machine gets more out of the processor: all its cores, and large pages
// of memory. No result depends on either.
package machine

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Cores returns the most goroutines that Spread uses.
func Cores() int { return runtime.GOMAXPROCS(0) }

// Spread calls work with each i below n, on at most so many cores. Calls with the same
// core never overlap. A panic in any of them, or a fault in mapped memory, becomes a
// panic of the caller's once all have ended.
func Spread(cores, n int, work func(core, i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[func()]
	run := func(core int) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() {
			if r := recover(); r != nil {
				failure.Store(new(func() { panic(r) }))
			}
		}()
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(core, int(i))
		}
	}
	var others sync.WaitGroup
	for core := 1; core < min(cores, n); core++ {
		others.Go(func() { run(core) })
	}
	run(0)
	others.Wait()
	if repeat := failure.Load(); repeat != nil {
		(*repeat)()
	}
}

// SpreadRanges is Spread on all cores, with ranges of at most size that cover 0 to n.
func SpreadRanges(n, size int, work func(first, end int)) {
	Spread(Cores(), (n+size-1)/size, func(_, i int) { work(i*size, min((i+1)*size, n)) })
}
