package account

import (
	"time"

	"github.com/chaff/chaff/classifier"
)

// unreadGrace is how long unread mail may be spam that its owner has not seen.
const unreadGrace = 7 * 24 * time.Hour

// A Folder is what is known of documents from where they lie.
type Folder struct {
	Label     string // given by the source, a class folder or an index
	Wanted    Role   // the role that was asked for by name, which is then not left out
	InAccount bool   // there is no Label, and roles and flags give the labels
	Role      Role
}

// Labelled returns the folder that a person gave under a label.
func Labelled(label string) Folder { return Folder{Label: label, Wanted: NameRole(label)} }

// IsJunk reports whether a message in the folder is filed as junk.
func (f Folder) IsJunk(s State) bool { return f.Role.Child(s.Role) == Junk }

// A Policy says what folders and flags teach, in any kind of store.
type Policy struct {
	Learning bool      // otherwise only deleted mail is left out
	Now      time.Time // from which the age of unread mail is measured
}

// Label returns the label of a message, or the reason to leave it out. It calls
// arrived only for unread mail in an account.
func (p Policy) Label(f Folder, s State, arrived func() time.Time) (label, reason string) {
	role, junk := f.Role.Child(s.Role), f.IsJunk(s)
	switch {
	case s.Deleted:
		return "", "deleted"
	case !p.Learning:
		return f.Label, ""
	case role >= Trash && role != f.Wanted:
		return "", [...]string{Trash: "trash", Drafts: "drafts", Sent: "sent mail", Chats: "chats"}[role]
	case role == Suspect && (f.InAccount || f.Wanted == NotJunk):
		return "", "its name suggests spam; to learn it, name it with Source{Label: spam} or Source{Label: ham}"
	case !f.InAccount && junk && f.Wanted != Junk:
		return "", "junk, so not " + f.Label
	case !f.InAccount:
		return f.Label, ""
	case junk:
		return classifier.Spam, ""
	case s.Unread && p.Now.Sub(arrived()) < unreadGrace:
		return "", "unread and under a week old"
	}
	return classifier.Ham, ""
}
