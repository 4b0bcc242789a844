//go:build !linux

package counts

func large[T slot | Cell | byte | uint32](n int) []T { return make([]T, n) }
