//go:build unix

package models

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// nonblocking keeps a named pipe from hanging an open. It means nothing for a
// regular file, but saves package os several system calls.
const nonblocking = syscall.O_NONBLOCK

// lockFile locks the model itself or, while there is none, its folder. There
// is thus no lock file whose owner could shut the model's owner out.
func lockFile(path string) (*flock.Flock, error) {
	for {
		held := flock.New(path, flock.SetFlag(os.O_RDWR|nonblocking))
		err := held.Lock()
		missing := errors.Is(err, fs.ErrNotExist)
		if missing {
			held = flock.New(folderOf(path), flock.SetFlag(os.O_RDONLY))
			err = held.Lock()
		}
		if err != nil {
			return nil, err
		}
		// The writer before may have created or replaced the file.
		now, err := os.Stat(path)
		if missing && errors.Is(err, fs.ErrNotExist) {
			return held, nil
		}
		if locked, _ := held.Stat(); err == nil && locked != nil && os.SameFile(locked, now) {
			return held, nil
		}
		if closeErr := held.Close(); closeErr != nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, closeErr)
		}
	}
}

// inherit gives file the owner, group and mode of old. A model that root
// creates goes to the owner of its folder, who would otherwise be shut out.
func inherit(file *os.File, old fs.FileInfo, folder string) error {
	mode := fs.FileMode(0o600)
	if old != nil {
		mode = old.Mode().Perm()
	} else if os.Geteuid() == 0 {
		old, _ = os.Stat(folder)
	}
	if old != nil {
		owner, _ := old.Sys().(*syscall.Stat_t)
		err := file.Chown(int(owner.Uid), int(owner.Gid))
		// Only root can give a file away. Another member of the group keeps
		// the group, through which the old owner still has the model.
		if err != nil && mode&0o060 == 0o060 {
			err = file.Chown(-1, int(owner.Gid))
		}
		if err != nil && os.Geteuid() != 0 && (int(owner.Uid) != os.Geteuid() || mode&0o070 != 0) {
			return fmt.Errorf("the model's owner and group cannot be kept, so run this as its owner: %w", err)
		}
	}
	if now, err := file.Stat(); err == nil && now.Mode().Perm() == mode {
		return nil
	}
	return file.Chmod(mode)
}

// rename renames a file durably. It holds the new file's lock until then, so
// that no writer appends to a file that a power cut could still take away.
func rename(from, to string) error {
	held := flock.New(from, flock.SetFlag(os.O_RDWR|nonblocking))
	if err := held.Lock(); err != nil {
		return err
	}
	defer func() { _ = held.Close() }()
	if err := os.Rename(from, to); err != nil {
		return err
	}
	folder, err := os.Open(folderOf(to))
	if err != nil {
		return err
	}
	if err = folder.Sync(); errors.Is(err, syscall.EINVAL) {
		err = nil // the file system has no such thing
	}
	return errors.Join(err, folder.Close())
}

// mapFile maps a file, which stays mapped when it is closed or replaced.
func mapFile(file *os.File, size int) ([]byte, error) {
	return syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
}

func unmapFile(data []byte) { _ = syscall.Munmap(data) } // fails only for a bad range
