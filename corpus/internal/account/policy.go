package account

import "time"

// unreadGrace is how long unread mail may be spam that its owner has not seen.
const unreadGrace = 7 * 24 * time.Hour

// SuspectOnServer is why a folder that cannot be given a label is left out.
const SuspectOnServer = "its name suggests spam; to learn it, move its mail to the junk folder if it is spam, and otherwise rename it"

// A Folder is what is known of documents from where they lie.
type Folder struct {
	Label     string // given by the source, a class folder or an index
	Wanted    Role   // the role that was asked for by name, which is then not left out
	InAccount bool   // there is no Label, and roles and flags give the labels
	OnServer  bool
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

// Place returns the side on which a message lies. Unless that is Kept or Junked, it
// also returns the reason to leave the message out.
func (p Policy) Place(f Folder, s State) (side Side, reason string) {
	role, junk := f.Role.Child(s.Role), f.IsJunk(s)
	switch {
	case s.Deleted:
		return Nowhere, "deleted"
	case !p.Learning:
	case role == Sent && f.InAccount:
		return Sending, "sent mail"
	case role >= Trash && role != f.Wanted:
		return Nowhere, [...]string{Trash: "trash", Drafts: "drafts", Sent: "sent mail", Chats: "chats"}[role]
	case role == Suspect && f.OnServer:
		return Nowhere, SuspectOnServer
	case role == Suspect && (f.InAccount || f.Wanted == NotJunk):
		return Nowhere, "its name suggests spam; to learn it, name it with Source{Label: spam} or Source{Label: ham}"
	case !f.InAccount && junk && f.Wanted != Junk:
		return Nowhere, "junk, so not " + f.Label
	case junk || f.Wanted == Junk:
		return Junked, ""
	}
	return Kept, ""
}

// UnreadReason returns why an unread message outside the junk folder is not yet
// taken for ham, or "".
func (p Policy) UnreadReason(doubted bool, arrived time.Time) string {
	switch {
	case doubted:
		return "unread, and chaff called it spam or unsure"
	case p.Now.Sub(arrived) < unreadGrace:
		return "unread and under a week old"
	}
	return ""
}

// MarkReason returns why a message's junk mark keeps its folder from giving it a label, or "".
func MarkReason(lies, marked Side) string {
	switch {
	case lies == Kept && marked == Junked:
		return "Thunderbird has it marked as junk; move it to the junk folder, or mark it as not junk"
	case lies == Junked && marked == Kept:
		return "you marked it as not junk in Thunderbird; move it out of the junk folder, or mark it as junk"
	}
	return ""
}
