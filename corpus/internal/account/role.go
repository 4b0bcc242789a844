// Package account interprets what mail programs record about a message: the
// name of its folder, and its flags and labels. Its Policy says what
// those teach, and what the user's acts do, which a Journal reveals. It does no I/O.
package account

import (
	"encoding/base64"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// A Role is what a folder is for.
type Role uint8

// The roles. Those from Trash on hold nothing to learn from.
const (
	Ordinary Role = iota
	Inbox
	NotJunk // such as "ham" or "false positives"
	Suspect // its name suggests spam, as "Quarantine" does, but is not known
	Junk
	Trash
	Drafts
	Sent
	Chats
)

// Child returns the role of a folder inside one with role r, given the role
// of its own name. What lies in junk is junk unless its name says otherwise,
// and what lies in the trash is trash. An inbox is never suspect, whatever its
// account is called.
func (r Role) Child(own Role) Role {
	switch {
	case r == Suspect && own == Inbox:
		return own
	case r >= Trash || own <= Inbox || r == Junk && own == Suspect:
		return r
	}
	return own
}

// FolderRole returns the role of a folder or mbox file, from its name on disk.
func FolderRole(name string) Role { return folderRole(name, NameRole) }

// IsInbox reports whether a name on disk is that of an inbox, or of a folder in
// one. It looks for no hints, and so is cheap enough to ask of every file.
func IsInbox(name string) bool { return folderRole(name, knownRole) == Inbox }

func folderRole(name string, roleOf func(string) Role) Role {
	name = decodeUTF7(name)
	for _, ext := range [...]string{".gz", ".bz2", ".lz4", ".mbox", ".mbx", ".sbd"} {
		if strings.EqualFold(path.Ext(name), ext) {
			name = name[:len(name)-len(ext)]
		}
	}
	// Maildir++ and its like spell a whole path with dots.
	if !strings.HasPrefix(name, ".") && !strings.HasPrefix(strings.ToLower(name), "inbox.") && !strings.HasPrefix(name, "[") {
		return roleOf(name)
	}
	role := Ordinary
	for part := range strings.SplitSeq(name, ".") {
		role = role.Child(roleOf(part))
	}
	return role
}

// NameRole returns the role of a folder or label, from the name that its owner sees.
func NameRole(name string) Role {
	if role := knownRole(name); role != Ordinary {
		return role
	}
	return roleByHint(name)
}

// knownRole returns the role of a name that mail programs use. A number at its
// end, as in "Junk-1" or "sent-2019", does not count.
func knownRole(name string) Role {
	name = strings.Join(strings.FieldsFunc(fold(name), func(c rune) bool { return c == ' ' || c == '-' || c == '_' }), " ")
	return roleByName(strings.TrimRight(name, "0123456789 ()"))
}

// IsVague reports whether a name for junk is also one that people give to wanted mail.
func IsVague(name string) bool { return fold(name) == "bulk" }

// fold lowers a name's case, and undoes macOS's splitting of accented letters.
// It makes one letter of Turkish's two i's, since a capital I may be either.
func fold(name string) string {
	name = strings.ToLower(norm.NFC.String(strings.TrimSpace(name)))
	return strings.ReplaceAll(strings.ReplaceAll(name, "ı", "i"), "’", "'")
}

// decodeUTF7 decodes the form in which IMAP servers store names (RFC 3501). A
// name that is not in that form is returned as it is.
func decodeUTF7(name string) string {
	var out strings.Builder
	for rest := name; ; {
		plain, shifted, found := strings.Cut(rest, "&")
		out.WriteString(plain)
		if !found {
			return out.String()
		}
		shifted, rest, found = strings.Cut(shifted, "-")
		units, err := base64.RawStdEncoding.DecodeString(strings.ReplaceAll(shifted, ",", "/"))
		if err == nil {
			units, err = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Bytes(units)
		}
		if !found || err != nil {
			return name
		}
		if shifted == "" {
			out.WriteByte('&')
		}
		out.Write(units)
	}
}
