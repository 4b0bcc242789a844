//go:build !unix

package models

import (
	"io"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// Windows cannot replace a file that is mapped or locked. So a model is read
// into memory, and the lock is a file beside it.

const nonblocking = 0

func lockFile(path string) (*flock.Flock, error) {
	held := flock.New(path + ".lock")
	return held, held.Lock()
}

// inherit does nothing: a file takes its permissions from its folder.
func inherit(*os.File, fs.FileInfo, string) error { return nil }

func rename(from, to string) error { return os.Rename(from, to) }

func mapFile(file *os.File, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(file, data)
	return data, err
}

func unmapFile([]byte) {}
