package server

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// maxFileName leaves room, in the 255 bytes that file systems allow, for the
// extension and for the name of the file that replaces a model.
const maxFileName = 200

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
	if user = s.User(user); user == "" {
		return s.config.Model
	}
	return filepath.Join(s.config.Users, fileName(user)+".chaff")
}

// fileName gives each name a plain file name of its own. Bytes that could mean
// something to a file system or a shell are escaped as in a URL, and a name
// that is too long ends in its hash.
func fileName(user string) string {
	b := make([]byte, 0, 64)
	for i, c := range []byte(user) {
		if c-'a' < 26 || c-'0' < 10 || c == '_' || i > 0 && strings.IndexByte("@.+-", c) >= 0 {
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
