package machine

import "syscall"

func adviseLarge(pages []byte) {
	_ = syscall.Madvise(pages, syscall.MADV_HUGEPAGE) // small pages work too
}
