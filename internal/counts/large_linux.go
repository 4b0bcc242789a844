package counts

import (
	"syscall"
	"unsafe"
)

// large makes a slice, and asks for huge pages if it is worth some. They make
// a refit a fifth faster, since it reads its tables at random.
func large[T slot | Cell | byte | uint32](n int) []T {
	const hugePage = 2 << 20
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(s[0])); size >= 2*hugePage {
		// It is only advice, and large allocations start on a page.
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size), syscall.MADV_HUGEPAGE)
	}
	return s
}
