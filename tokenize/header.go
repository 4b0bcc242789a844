package tokenize

import (
	"bytes"

	"github.com/chaff/chaff/internal/mime"
)

// maxValue is how much of one field's value is read.
const maxValue = 1024

// readHeader finds the features of what the sender wrote in a message's header.
//
// What the receiving side adds says where and when mail was received, not
// what it is. If a user's ham is older than their spam, or was kept on another
// host, it would be the best evidence there is, and wrong about all new ham.
// Relays add their fields on top, so above the earliest Received only fields
// that senders are known to write are read.
func (t *Tokenizer) readHeader(h *mime.Header) {
	earliest := -1
	for i, f := range h.Fields {
		if f.Is("received") {
			earliest = i
		}
	}
	var previous uint64
	var before []byte
	nrec := 0
	for _, f := range h.Fields {
		if f.Is("received") {
			nrec++
		}
	}
	for i, f := range h.Fields {
		t.lower = mime.AppendLower(t.lower[:0], f.Name)
		name := t.lower
		role := roleOf(name)
		if f.Is("received") {
			nrec--
			if nrec < int(X("nrec", 1)) {
				v := f.Value
				if X("recfrom", 1) > 0 {
					v = fromClause(v)
				}
				t.readField(name, v)
			}
			continue
		}
		if f.Is("return-path") && X("retpath", 0) > 0 {
			t.readField(name, f.Value)
		}
		if role == ignored || role == unknown && i < earliest && X("above", 0) == 0 {
			continue
		}
		key := hash(f.Name)
		if X("names", 1) > 0 {
			t.add(Header, fieldKey, key, "field: ", f.Name)
		}
		if X("order", 1) > 0 {
			t.add(Header, fieldKey, join(previous, key), "field: ", f.Name, []byte(" after "), before)
		}
		previous, before = key, f.Name
		if X("shape", 0) > 0 && (f.Is("message-id") || f.Is("date") || X("shape", 0) > 1 && (f.Is("from") || f.Is("to") || f.Is("content-type"))) {
			t.spare = appendShape(t.spare[:0], f.Value)
			t.add(Header, shapeKey, join(hash(name), hash(t.spare)), "form of ", name, []byte(": "), t.spare)
		}
		if f.Is("date") && X("date", 1) == 0 {
			continue
		}
		if !f.Is("subject") {
			t.value = t.walker.AppendValue(t.value[:0], f.Value[:min(len(f.Value), maxValue)])
			t.readField(name, t.value)
		}
	}
}

func appendShape(dst, v []byte) []byte {
	var last byte
	for _, c := range v[:min(len(v), 100)] {
		switch {
		case c == '@':
			return append(dst, c)
		case c-'0' < 10:
			c = '0'
		case c-'a' < 26:
			c = 'a'
		case c-'A' < 26:
			c = 'A'
		case c <= ' ':
			c = ' '
		}
		if X("shapealnum", 0) > 0 && (c == '0' || c == 'A') {
			c = 'a'
		}
		if c != last {
			dst = append(dst, c)
		}
		last = c
	}
	return dst
}

func (t *Tokenizer) readField(name, value []byte) {
	value = t.allow(value, &t.headerLeft, mime.HeaderTooLarge)
	t.scan(value, style{zone: Header, key: hash(name), label: name, chunks: X("hchunks", 1) > 0})
}

// fromClause returns the part of a Received field that describes the sending
// host, without what the receiving one says of itself.
func fromClause(received []byte) []byte {
	if !mime.HasPrefixFold(received, "from") {
		return nil
	}
	for i, c := range received {
		if c == ';' || c <= ' ' && i+3 < len(received) && mime.HasPrefixFold(received[i+1:], "by") && received[i+3] <= ' ' {
			return received[len("from"):i]
		}
	}
	return received[len("from"):]
}

type role int

const (
	unknown  role = iota
	authored      // written by the sender or a mailing list
	ignored       // a verdict, a store's note or a trace of delivery
)

// roleOf classifies a field by its lower-case name.
func roleOf(name []byte) role {
	switch string(name) {
	case "from", "to", "cc", "subject", "date", "message-id", "reply-to", "sender", "mime-version", "content-type",
		"content-transfer-encoding", "in-reply-to", "references", "x-mailer", "user-agent", "organization", "precedence":
		return authored
	case "status", "x-status", "x-keywords", "x-gmail-labels", "content-length", "lines", "x-bogosity", "x-account-key",
		"x-label", "x-folder", "x-junk", "received", "return-path", "delivered-to", "x-original-to", "envelope-to",
		"x-envelope-to", "x-envelope-from", "delivery-date", "x-received", "received-spf", "x-sieve", "dkim-filter",
		"dmarc-filter", "x-delivered-to", "x-resolved-to", "x-apparently-to", "return-receipt-path":
		return ignored
	}
	if bytes.HasPrefix(name, []byte("list-")) {
		return authored
	}
	for _, prefix := range [...]string{
		"x-chaff", "x-crm114", "x-uid", "x-imap", "x-mozilla-", "x-gm-", "x-evolution", "x-kmail-", "x-tuid",
		"arc-", "x-ms-exchange-", "x-forefront-", "x-microsoft-", "x-eop", "x-google-", "x-barracuda-", "x-proofpoint-",
		"x-amavis", "x-pyzor", "x-dcc-", "x-sa-exim", "x-ham-",
	} {
		if bytes.HasPrefix(name, []byte(prefix)) {
			return ignored
		}
	}
	// Filters without number put one of these in their fields' names.
	for _, word := range [...]string{"spam", "junk", "virus", "scan", "authentication-results"} {
		if bytes.Contains(name, []byte(word)) {
			return ignored
		}
	}
	return unknown
}
