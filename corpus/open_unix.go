//go:build unix

package corpus

import (
	"errors"
	"io"
	"syscall"
)

// A file is a bare descriptor. An os.File would try to register with the
// poller, which more than doubles the system calls for a small message.
type file int

// openFile opens a file or folder. The size is 0 if it is not known.
func openFile(path string) (f file, size int64, isDir bool, err error) {
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0) })
	if err != nil {
		return 0, 0, false, err
	}
	var info syscall.Stat_t
	if _, err := uninterrupted(func() (int, error) { return 0, syscall.Fstat(fd, &info) }); err != nil {
		return 0, 0, false, errors.Join(err, syscall.Close(fd))
	}
	if info.Mode&syscall.S_IFMT == syscall.S_IFREG {
		size = info.Size
	}
	return file(fd), size, info.Mode&syscall.S_IFMT == syscall.S_IFDIR, nil
}

func (f file) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return syscall.Read(int(f), p) })
	if err == nil && n == 0 && len(p) > 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

func (f file) Close() error { return syscall.Close(int(f)) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
