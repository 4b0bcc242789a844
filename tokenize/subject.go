package tokenize

import (
	"bytes"
	"strings"

	"github.com/chaff/chaff/internal/mail"
)

// maxTag is the longest tag that a filter is taken to put before a subject.
const maxTag = 48

// untagged returns a subject without the tags that filters put before it, such
// as "***SPAM***", "[SPAM 7.3]", "{Spam?}" and "SPAM:". It is part of a
// message's identity, and so of the model format.
func untagged(subject []byte) []byte {
	for {
		subject = bytes.TrimSpace(subject)
		n := tagSize(subject[:min(len(subject), maxTag)])
		if n == 0 || !isVerdict(subject[:n]) {
			return subject
		}
		subject = subject[n:]
	}
}

// subject returns the start of a message's subject without any filter's tags,
// also those that a reply has kept behind "Re:" or a list's name. It is valid
// until t.value is next used.
func (t *Tokenizer) subject(h *mail.Header) []byte {
	t.value = t.walker.AppendValue(t.value[:0], h.Get("subject"))
	rest := untagged(t.value)
	rest = rest[:min(len(rest), maxValue)]
	out := t.value[:0] // which stays behind rest
	for {
		n := tagSize(rest[:min(len(rest), maxTag)])
		if n == 0 {
			return t.inReadingOrder(append(out, rest...))
		}
		for n < len(rest) && rest[n] <= ' ' {
			n++
		}
		out, rest = append(out, rest[:n]...), untagged(rest[n:])
	}
}

// tagSize measures the bracketed, starred or colon-ended text that starts b.
func tagSize(b []byte) int {
	if len(b) == 0 {
		return 0
	}
	kind := strings.IndexByte("[{(<*+", b[0])
	if kind < 0 {
		return bytes.IndexByte(b, ':') + 1
	}
	closer := "]})>*+"[kind]
	inside := bytes.TrimLeft(b, string(b[:1]))
	opened := len(b) - len(inside)
	i := bytes.IndexByte(inside, closer)
	if i < 0 {
		return 0
	}
	end := opened + i
	for ; opened > 0 && end < len(b) && b[end] == closer; opened-- {
		end++
	}
	// SpamAssassin can put the score after the stars: "***SPAM***(7.3)".
	if score, _, ok := bytes.Cut(b[end:], []byte(")")); ok && len(score) > 1 && score[0] == '(' && len(bytes.Trim(score[1:], "0123456789.")) == 0 {
		end += len(score) + 1
	}
	return end
}

// isVerdict reports whether tag calls a message spam and says nothing else.
func isVerdict(tag []byte) bool {
	var buf [maxTag]byte
	verdict := false
	for rest := mail.AppendLower(buf[:0], tag); len(rest) > 0; {
		n := 0
		for n < len(rest) && (rest[n]-'a' < 26 || rest[n] >= 0x80) {
			n++
		}
		word := rest[:n]
		rest = rest[min(n+1, len(rest)):]
		switch string(word) {
		case "spam", "junk", "bulk", "phishing", "unsure", "спам", "СПАМ":
			verdict = true
		case "", "possible", "possibly", "probable", "probably", "likely", "suspected", "suspect", "potential", "maybe",
			"mail", "email", "e", "score", "high", "medium", "low", "warning", "detected", "verdacht":
		default:
			return false
		}
	}
	return verdict
}
