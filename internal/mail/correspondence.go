package mail

import (
	"bytes"
	"iter"
)

// This file reads what a header says of who wrote to whom, and why.

// Recipients yields the addresses in To, Cc and Bcc.
func (h *Header) Recipients() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, f := range h.Fields {
			for rest := f.Value; len(rest) > 0 && (f.Is("to") || f.Is("cc") || f.Is("bcc")); {
				end := endOfMailbox(rest)
				if _, address := SplitAddress(rest[:end]); len(address) > 0 && !yield(address) {
					return
				}
				rest = rest[min(end+1, len(rest)):]
			}
		}
	}
}

// endOfMailbox returns the place of the first comma or semicolon outside quotes.
func endOfMailbox(list []byte) int {
	quoted := false
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == ';'):
			return i
		}
	}
	return len(list)
}

// Parent returns the Message-ID of the message that this one answers, without its
// brackets, or nil.
func (h *Header) Parent() []byte {
	if id := LastID(h.Get("in-reply-to")); id != nil {
		return id
	}
	return LastID(h.Get("references"))
}

// LastID returns the last text in angle brackets in a value, or nil.
func LastID(value []byte) []byte {
	end := bytes.LastIndexByte(value, '>')
	start := bytes.LastIndexByte(value[:max(0, end)], '<')
	if start < 0 || start+1 == end {
		return nil
	}
	return value[start+1 : end]
}

// ListAddress returns the address to which a mailing list takes posts, or nil.
func (h *Header) ListAddress() []byte {
	_, target, _ := bytes.Cut(h.Get("list-post"), []byte("mailto:"))
	if end := bytes.IndexAny(target, "?>"); end > 0 {
		return target[:end]
	}
	return nil
}

// IsAutomatic reports whether a list or a program sent the message, by its own
// account (RFC 2369, 2919 and 3834).
func (h *Header) IsAutomatic() bool {
	for _, f := range h.Fields {
		switch {
		case HasPrefixFold(f.Name, "list-"), f.Is("x-autoreply"), f.Is("x-autorespond"),
			f.Is("auto-submitted") && !HasPrefixFold(f.Value, "no"),
			f.Is("precedence") && (HasPrefixFold(f.Value, "bulk") || HasPrefixFold(f.Value, "list") || HasPrefixFold(f.Value, "auto")):
			return true
		}
	}
	return false
}
