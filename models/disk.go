package models

import (
	"bufio"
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
	for {
		resolved = resolve(path)
		held, err := lockFile(resolved)
		if err != nil {
			return "", nil, fmt.Errorf("cannot write the model %s: %w", resolved, err)
		}
		if resolve(path) == resolved {
			_ = os.Remove(tempPath(resolved)) // left by a writer that was killed, if at all
			return resolved, func() { _ = held.Close() }, nil
		}
		_ = held.Close() // a link was pointed elsewhere during the wait
	}
}

// unchanged fails unless the file at path is still old, which is nil if there
// was none. The lock does not stop a person from restoring a backup.
func unchanged(path string, old, now fs.FileInfo) error {
	if !sameContent(old, now) {
		return fmt.Errorf("another program replaced %s during the change, so try again", path)
	}
	return nil
}

// appendTo adds a record to the file that old describes, and to no other.
func appendTo(path string, old fs.FileInfo, record []byte) error {
	return writeAndSync(path, os.O_APPEND, func(file *os.File) error {
		now, err := file.Stat()
		if err == nil {
			err = unchanged(path, old, now)
		}
		if err == nil {
			_, err = file.Write(record)
		}
		return err
	})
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

// firstWrite is how much of a new file is written at once. The system may then keep
// the table in large pages, which spares a process for one message a tenth of its time.
const firstWrite = 4 << 20

// replace writes a new file and renames it to path, with the owner and mode of
// old, which is nil if there was none.
func replace(path string, old fs.FileInfo, write func(io.Writer) error) error {
	temp := tempPath(path)
	err := writeAndSync(temp, os.O_CREATE|os.O_EXCL, func(file *os.File) error {
		if err := inherit(file, old, folderOf(path)); err != nil {
			return err
		}
		w := bufio.NewWriterSize(file, firstWrite)
		if err := write(w); err != nil {
			return err
		}
		return w.Flush()
	})
	if err == nil {
		now, _ := os.Stat(path) // nil if there is none
		if err = unchanged(path, old, now); err != nil {
			err = fmt.Errorf("nothing was saved: %w", err)
		}
	}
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
	if err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	if err := write(file); err != nil {
		return fmt.Errorf("nothing was saved: %w", errors.Join(err, file.Close()))
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("the change may not be on disk, so repeat it: %w", err)
	}
	return nil
}
