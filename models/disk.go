package models

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLinks bounds a chain of symbolic links, as systems do.
const maxLinks = 40

// resolve follows symbolic links, also to a file that does not exist yet, so
// that replacing a model keeps a link to it.
func resolve(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path) // Join would take ".." for the wrong folder
			target = dir + target
		}
		path = target
	}
	return path
}

// lock waits until no other writer has the model, and returns its real path.
// The system frees the lock of a process that dies, so none is ever stale.
func lock(path string) (resolved string, unlock func(), err error) {
	path = resolve(path)
	held, err := lockFile(path)
	if err != nil {
		return "", nil, fmt.Errorf("cannot write the model %s: %w", path, err)
	}
	_ = os.Remove(tempPath(path)) // left by a writer that was killed, if at all
	return path, func() { _ = held.Close() }, nil
}

// tempPath returns where the holder of the lock builds the next file.
func tempPath(path string) string {
	dir, name := filepath.Split(path)
	return dir + "." + name + ".saving"
}

func folderOf(path string) string {
	dir, _ := filepath.Split(path)
	return dir + "."
}

// replace writes a new file and renames it to path, with the owner and mode of
// old, which is nil if there was none.
func replace(path string, old fs.FileInfo, write func(io.Writer) error) error {
	temp := tempPath(path)
	err := writeAndSync(temp, os.O_CREATE|os.O_EXCL, func(file *os.File) error {
		if err := inherit(file, old, folderOf(path)); err != nil {
			return err
		}
		return write(file)
	})
	if err == nil {
		err = rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // the next writer tries again
	}
	return err
}

func writeAndSync(path string, flag int, write func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|nonblocking|flag, 0o600)
	if err == nil {
		if err = write(file); err == nil {
			err = file.Sync()
		}
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	return nil
}
