package machine

import "unsafe"

// largePage is the size of a large page on the common processors.
const largePage = 2 << 20

// Table returns a slice of n zeros that is going to be used at random. It asks for large
// pages, since with small ones a refit spends a fifth of its time on finding them.
func Table[T comparable](n int) []T {
	s := make([]T, n)
	if n > 0 {
		start, size := unsafe.Pointer(&s[0]), n*int(unsafe.Sizeof(s[0]))
		skip := int(-uintptr(start) % largePage)
		if size >= skip+largePage {
			adviseLarge(unsafe.Slice((*byte)(start), size)[skip:][:(size-skip)/largePage*largePage])
		}
	}
	return s
}
