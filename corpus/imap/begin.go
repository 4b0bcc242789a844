package imap

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/models"
)

// ErrWatched is the error of a Watcher whose account another one is filtering.
var ErrWatched = errors.New("another watcher is filtering this account already")

// begin claims the account, or for a dry run copies the model. Calling end undoes that.
func (w *Watcher) begin() (end func(), err error) {
	w.path, w.wouldMove, w.hasLooked = w.Model, map[corpus.Stored]bool{}, false
	if w.DryRun {
		return w.copyModel()
	}
	// One lock is beside the model, and one where all of this user's watchers look.
	folders := []string{filepath.Dir(w.Model)}
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(cache, "chaff", "watchers"), 0o700) == nil {
		folders = append(folders, filepath.Join(cache, "chaff", "watchers"))
	}
	var locks []*flock.Flock
	end = func() {
		for _, lock := range locks {
			_ = lock.Close() // the system frees it in any case
		}
	}
	for _, folder := range folders {
		lock := flock.New(filepath.Join(folder, fmt.Sprintf(".%.8x.watcher", sha256.Sum256([]byte(w.Account.name())))))
		locks = append(locks, lock)
		if held, err := lock.TryLock(); !held {
			end()
			return nil, fmt.Errorf("%s: %w", w.Account, cmp.Or(err, ErrWatched))
		}
	}
	return end, nil
}

func (w *Watcher) copyModel() (end func(), err error) {
	folder, err := os.MkdirTemp("", "chaff-dry-run-")
	if err != nil {
		return nil, err
	}
	end = func() { _ = os.RemoveAll(folder) } // nothing in it is wanted
	w.path = filepath.Join(folder, "model")
	source := w.Account.Source()
	if err := errors.Join(copyFile(w.Model, w.path), copyFile(corpus.JournalPath(w.Model, source), corpus.JournalPath(w.path, source))); err != nil {
		end()
		return nil, err
	}
	return end, nil
}

// copyFile copies a file, if there is one.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(models.Create(to, func(out io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	}), in.Close())
}
