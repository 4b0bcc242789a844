package machine

import "unsafe"

// largePage is the size of a large page on the common processors.
const largePage = 2 << 20

// Table returns a slice of n zeros that is going to be used at random. It asks for large
// pages, since with small ones a refit takes a tenth longer. The size of T must be a power of two.
func Table[T comparable](n int) []T {
	each := int(unsafe.Sizeof(*new(T)))
	if n*each < largePage {
		return make([]T, n)
	}
	s := make([]T, n+largePage/each) // with room to start at a page's edge
	s = s[int(-uintptr(unsafe.Pointer(&s[0]))%largePage)/each:][:n:n]
	adviseLarge(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), n*each/largePage*largePage))
	return s
}

// HashTable is Table for slots that are read before they are written. Reading a fresh
// page first would take two faults, and interrupt the other cores, so it writes to each.
func HashTable[T comparable](n int) []T {
	const smallPage = 4 << 10
	s := Table[T](n)
	for i := 0; i < n; i += smallPage / int(unsafe.Sizeof(s[0])) {
		s[i] = *new(T)
	}
	return s
}
