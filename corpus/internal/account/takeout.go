package account

import (
	"strings"

	"github.com/chaff/chaff/internal/mail"
)

// IsTakeout reports whether h, the first header of an mbox, shows that Gmail
// exported it.
func IsTakeout(h *mail.Header) bool {
	return h.Get("x-gm-thrid") != nil || h.Get("x-gmail-labels") != nil
}

// TakeoutState reads a message's Gmail labels. It also returns the one that
// decided its role, or "" if none is special.
func TakeoutState(h *mail.Header, d *mail.Decoder) (s State, decisive string) {
	list := strings.Join(strings.Fields(string(d.AppendValue(nil, h.Get("x-gmail-labels")))), " ")
	quoted := false
	for label := range strings.FieldsFuncSeq(list, func(c rune) bool {
		quoted = quoted != (c == '"')
		return c == ',' && !quoted
	}) {
		label = strings.Trim(label, `" `)
		name := label
		if strings.HasPrefix(name, "[") { // as "[Imap]/Trash", which clients make
			_, name, _ = strings.Cut(name, "/")
		}
		role := NameRole(name)
		if name == "Chat" {
			role = Chats
		}
		if role > s.Role {
			s.Role, decisive = role, label
		}
		s.Unread = s.Unread || isUnreadLabel(fold(name))
	}
	return s, decisive
}
