package cli

import (
	"runtime"
	"syscall"
)

// useHugePages has the next stretch of the heap backed by huge pages, which
// saves a short bulk job most of its page faults. The runtime has no setting
// for that, but it reuses the addresses of what it has freed, advice and all.
// Nothing here touches the memory.
func useHugePages() {
	_ = syscall.Madvise(make([]byte, 64<<20), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
