package models

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

func TestBackupRestoredDuringAChangeIsLeftAlone(t *testing.T) {
	for name, label := range map[string]string{"appending": "a", "rewriting": "b"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "model")
			f, err := OpenOrNew(path, classifier.Settings{Kind: tokenize.Text, Method: classifier.Textbook})
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = f.Close() }()
			learn := func(text string) {
				if _, err := f.Learn("a", classifier.Document{Data: []byte(text)}); err != nil {
					t.Fatal(err)
				}
			}
			learn("one")
			backup, _ := os.ReadFile(path)
			learn("two")
			err = f.Update(func(m *classifier.Model) error {
				if err := os.WriteFile(path+".backup", backup, 0o600); err != nil {
					return err
				}
				if err := os.Rename(path+".backup", path); err != nil {
					return err
				}
				_, err := m.Learn(label, classifier.Document{Data: []byte("two three")})
				return err
			})
			if now, _ := os.ReadFile(path); err == nil || !bytes.Equal(now, backup) {
				t.Errorf("the change gave %v, and the backup of %d bytes now has %d", err, len(backup), len(now))
			}
			if err := f.View((*classifier.Model).Check); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestQueuedWriterFollowsAMovedLink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	if err := os.Symlink("old", link); err != nil {
		t.Skip(err)
	}
	_, unlock, err := lock(link)
	if err != nil {
		t.Fatal(err)
	}
	locked := make(chan string)
	go func() {
		path, unlock, err := lock(link)
		if err == nil {
			unlock()
		}
		locked <- path
	}()
	time.Sleep(50 * time.Millisecond) // for it to queue; the test holds if it has not
	err = errors.Join(os.Symlink("new", link+"2"), os.Rename(link+"2", link))
	unlock()
	if got, want := <-locked, filepath.Join(dir, "new"); err != nil || got != want {
		t.Errorf("locked %q, want %q: %v", got, want, err)
	}
}
