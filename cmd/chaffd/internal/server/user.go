package server

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxFileName leaves room, in the 255 bytes that file systems allow, for the
// extension and for the name of the file that replaces a model.
const maxFileName = 200

const extension = ".chaff"

// User returns the normal form of a user's name. It is empty, which means the
// shared model, if the store has no personal models.
func (s *Store) User(name string) string {
	if s.config.Users == "" {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(name))
}

// Path returns the file of a user's model.
func (s *Store) Path(user string) string {
	user = s.User(user)
	if user == "" {
		return s.config.Model
	}
	name := fileName(user)
	if !s.IsPersonal(name + extension) {
		name += "=" // or this user's corrections would go to the shared model
	}
	return filepath.Join(s.config.Users, name+extension)
}

// Users returns the folder of personal models, which is empty if there is none.
func (s *Store) Users() string { return s.config.Users }

// Personal returns the files of all personal models, in order.
func (s *Store) Personal() (paths []string, err error) {
	if s.config.Users == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(s.config.Users)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if s.IsPersonal(entry.Name()) {
			paths = append(paths, filepath.Join(s.config.Users, entry.Name()))
		}
	}
	return paths, err
}

// IsPersonal reports whether a file of this name, in the folder of personal
// models, would be one of them. The shared model may lie there too.
func (s *Store) IsPersonal(name string) bool {
	if name != filepath.Base(name) || strings.HasPrefix(name, ".") || !strings.HasSuffix(name, extension) {
		return false
	}
	if name != filepath.Base(s.config.Model) {
		return true
	}
	users, _ := os.Stat(s.config.Users) // a folder that is missing is not the same
	home, _ := os.Stat(filepath.Dir(s.config.Model))
	return !os.SameFile(users, home)
}

// fileName gives each name a plain file name of its own. Bytes that could mean
// something to a file system or a shell are escaped as in a URL, and a name
// that is too long ends in its hash.
func fileName(user string) string {
	b := make([]byte, 0, 64)
	for i, c := range []byte(user) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_' || i > 0 && strings.IndexByte("@.+-", c) >= 0 {
			b = append(b, c)
		} else {
			b = fmt.Appendf(b, "%%%02x", c)
		}
	}
	if len(b) > maxFileName {
		b = fmt.Appendf(b[:maxFileName/2], "=%x", sha256.Sum256([]byte(user)))
	}
	return string(b)
}
