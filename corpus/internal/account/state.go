package account

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/chaff/chaff/internal/mail"
)

// A State is what a store says about one message.
type State struct {
	Role            Role // from a flag or label, not from the folder
	Deleted, Unread bool

	// Marked is the side that Thunderbird's junk mark names, if it has one. That never gives
	// a label: a filter may have set it, and it survives a move.
	Marked Side
}

// SplitMaildirName parts a file's name into what never changes and its flags.
// Where a file system forbids the colon, programs put another mark.
func SplitMaildirName(name string) (unique, flags string) {
	name = strings.TrimSuffix(name, ".gz")
	for _, mark := range [...]string{":2,", ";2,", "!2,", "\uf0222,"} {
		if i := strings.LastIndex(name, mark); i >= 0 {
			return name[:i], name[i+len(mark):]
		}
	}
	return name, ""
}

// MaildirState reads the flags in a file's name.
func MaildirState(name string) State {
	_, flags := SplitMaildirName(name)
	flags, _, _ = strings.Cut(flags, ",")
	s := State{Unread: true}
	for _, c := range []byte(flags) {
		switch c {
		case 'T':
			s.Deleted = true
		case 'S':
			s.Unread = false
		case 'D':
			s.Role = Drafts
		}
	}
	return s
}

// The bits of X-Mozilla-Status and X-Mozilla-Status2, and of the flags in an index.
const (
	mozillaRead        = 0x1
	mozillaExpunged    = 0x8
	mozillaIMAPDeleted = 0x200000
)

// MozillaState reads Thunderbird's flags.
func MozillaState(flags uint64) State {
	return State{Deleted: flags&(mozillaExpunged|mozillaIMAPDeleted) != 0, Unread: flags&mozillaRead == 0}
}

// MboxState reads the fields that Thunderbird, mutt and IMAP servers add to a
// message in an mbox.
func MboxState(h *mail.Header) State {
	s := MozillaState(hexBits(h.Get("x-mozilla-status")) | hexBits(h.Get("x-mozilla-status2"))&mozillaIMAPDeleted)
	s.Deleted = s.Deleted || hasFlag(h.Get("x-status"), 'D')
	s.Unread = s.Unread && !hasFlag(h.Get("status"), 'R')
	return s
}

func hexBits(value []byte) uint64 {
	if len(value) == 0 {
		return 0
	}
	bits, err := strconv.ParseUint(string(value), 16, 32)
	if err != nil {
		return 0
	}
	return bits
}

// hasFlag reports whether value is a list of status letters that has flag.
// Other programs put words in fields of the same names.
func hasFlag(value []byte, flag byte) bool {
	return bytes.IndexByte(value, flag) >= 0 && len(bytes.Trim(value, "ROADFTNU$ ")) == 0
}

// IsFolderData reports whether h, the first header of an mbox, belongs to the
// pseudo-message in which an IMAP server keeps its counters.
func IsFolderData(h *mail.Header) bool { return h.Get("x-imap") != nil }

// The bits of the flags in an .emlx file.
const (
	appleRead    = 1 << 0
	appleDeleted = 1 << 1
	appleDraft   = 1 << 6
)

// AppleState reads the property list that follows the message in an .emlx file.
func AppleState(plist []byte) State {
	_, rest, _ := bytes.Cut(plist, []byte("<key>flags</key>"))
	_, rest, _ = bytes.Cut(rest, []byte("<integer>"))
	number, _, _ := bytes.Cut(rest, []byte("<"))
	bits, err := strconv.ParseUint(string(number), 10, 64)
	if err != nil {
		return State{}
	}
	s := State{
		Deleted: bits&appleDeleted != 0,
		Unread:  bits&appleRead == 0,
	}
	if bits&appleDraft != 0 {
		s.Role = Drafts
	}
	return s
}

// Unseen is the set of unread messages in an MH folder, as ranges of numbers.
type Unseen [][2]int

// ParseUnseen reads an .mh_sequences file.
func ParseUnseen(file []byte) Unseen {
	var h mail.Header
	h.Parse(file)
	var u Unseen
	for word := range strings.FieldsSeq(string(h.Get("unseen"))) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from) // a damaged range holds no message
		last, _ := strconv.Atoi(to)
		u = append(u, [2]int{first, last})
	}
	return u
}

// Has reports whether the message in the file of that name is unread.
func (u Unseen) Has(name string) bool {
	n, err := strconv.Atoi(name)
	for _, r := range u {
		if err == nil && r[0] <= n && n <= r[1] {
			return true
		}
	}
	return false
}
