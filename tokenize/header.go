package tokenize

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail"
)

// maxValue is how much of one field's value is read.
const maxValue = 1024

// readHeader finds the features of what the sender wrote in a message's header.
//
// What the receiving side adds says where and when mail was received, not
// what it is. If a user's ham is older than their spam, or was kept on another
// host, it would be the best evidence there is, and wrong about all new ham.
// Relays add their fields on top, so above the earliest Received only fields
// that senders are known to write are read. Received itself never is, so a
// milter, which is not shown the last one, reads what delivery will.
func (t *Tokenizer) readHeader(h *mail.Header) {
	earliest, forged := -1, false
	for i, f := range h.Fields {
		if f.Is("received") {
			earliest = i
		}
		forged = forged || failsDMARC(f)
	}
	if !forged {
		t.readSender(h)
	}
	var previous uint64
	before := []byte("the start")
	for i, f := range h.Fields {
		key := hash(f.Name)
		field := t.fields.of(key, f.Name)
		name := field.name[:field.size]
		if field.added || i < earliest && !field.authored || holdsVerdict(name, f.Value) {
			continue
		}
		t.add(Header, fieldKey, join(previous, key), "field ", f.Name, []byte(" after "), before)
		previous, before = key, f.Name

		if forged && string(name) == "from" {
			continue
		}
		value := t.decode(f.Value)
		switch string(name) {
		case "subject": // see readOwnHeader
			continue
		case "from", "to", "date", "message-id", "content-type":
			t.spare = appendShape(t.spare[:0], value)
			t.add(Header, shapeKey, join(hash(name), hash(t.spare)), "form of ", name, []byte(": "), t.spare)
		}
		if string(name) == "date" { // only the time zone says nothing of a message's age
			value = value[bytes.LastIndexByte(value, ':')+1:]
			_, value, _ = bytes.Cut(value, []byte(" "))
		}
		t.readField(name, value)
	}
}

// A fieldCache remembers what was found out about the names of fields. Each slot
// has two, since usual names that shared one would drive each other out.
type fieldCache [64][2]fieldInfo

type fieldInfo struct {
	key             uint64 // the hash of the name as written
	name            [maxChunk]byte
	size            uint8 // of name, which is in lower case
	authored, added bool
}

func (c *fieldCache) of(key uint64, written []byte) *fieldInfo {
	pair := &c[key>>58]
	if pair[1].key == key && pair[1].size > 0 {
		return &pair[1]
	}
	info := &pair[0]
	if info.key != key || info.size == 0 {
		pair[1] = pair[0]
		name := mail.AppendLower(info.name[:0], written[:min(len(written), len(info.name))])
		info.key, info.size, info.authored = key, uint8(len(name)), isAuthored(name)
		info.added = !info.authored && isAdded(name)
	}
	return info
}

// decode returns the start of a field's value as text, valid until the next call.
func (t *Tokenizer) decode(value []byte) []byte {
	t.value = t.walker.AppendValue(t.value[:0], value)
	return t.value[:min(len(t.value), maxValue)]
}

// appendShape appends the pattern of a value up to any "@", with a run of
// digits, capitals or other letters as one. It tells mail programs apart.
func appendShape(dst, value []byte) []byte {
	const maxShape = 100 // bytes
	value = value[:min(len(value), maxShape)]
	if i := bytes.IndexByte(value, '@'); i >= 0 {
		value = value[:i+1]
	}
	n, last := len(dst), byte(0)
	dst = append(dst, value...)
	for _, c := range value {
		dst[n] = shapes[c]
		n, last = n+int(min(1, shapes[c]^last)), shapes[c]
	}
	return dst[:n]
}

var shapes = func() (shapes [256]byte) {
	for i := range shapes {
		switch c := byte(i); {
		case c-'0' < 10:
			shapes[i] = '0'
		case c-'A' < 26:
			shapes[i] = 'A'
		case c-'a' < 26 || c >= 0x80:
			shapes[i] = 'a'
		default:
			shapes[i] = max(c, ' ')
		}
	}
	return shapes
}()

func (t *Tokenizer) readField(name, value []byte) {
	value = t.allow(value, &t.headerLeft, mail.HeaderTooLarge)
	t.scan(value, style{zone: Header, key: hash(name), label: name})
}

// isAuthored reports whether a lower-case name is that of a field which only
// senders and mailing lists write.
func isAuthored(name []byte) bool {
	switch string(name) {
	case "from", "to", "cc", "subject", "date", "message-id", "reply-to", "sender", "mime-version", "content-type",
		"content-transfer-encoding", "in-reply-to", "references", "x-mailer", "user-agent", "organization", "precedence":
		return true
	}
	return bytes.HasPrefix(name, []byte("list-"))
}

// isAdded reports whether a lower-case name is that of a filter's verdict, a
// store's note or a trace of delivery, which are never features.
func isAdded(name []byte) bool {
	switch string(name) {
	case "status", "x-status", "x-keywords", "x-gmail-labels", "content-length", "lines", "x-bogosity", "x-account-key",
		"x-label", "x-folder", "received", "return-path", "delivered-to", "x-original-to", "envelope-to",
		"x-envelope-to", "x-envelope-from", "delivery-date", "x-received", "received-spf", "x-sieve",
		"x-delivered-to", "x-resolved-to", "x-apparently-to":
		return true
	}
	for _, prefix := range [...]string{
		"x-chaff", "x-crm114", "x-uid", "x-imap", "x-mozilla-", "x-gm-", "x-evolution", "x-kmail-", "x-tuid",
		"arc-", "x-ms-exchange-", "x-forefront-", "x-microsoft-", "x-eop", "x-google-", "x-barracuda-", "x-proofpoint-",
		"x-amavis", "x-pyzor", "x-dcc-", "x-sa-exim", "x-ham-", "x-sasi-", "x-pmx-", "x-vr-", "x-vade", "x-ovh-", "x-ui-",
		"x-gmx-", "x-cmae-", "x-cnfs-", "x-cm-", "x-cloudmark", "x-ironport", "x-ipas-", "x-brightmail", "x-mimecast-", "x-tm-as", "x-tmase-",
		"x-fireeye", "x-fe-", "x-feas-", "x-sophos", "x-lased-", "x-klms-", "x-kse-", "x-eset", "x-drweb", "x-ctch-", "x-purgate", "x-assp-",
		"x-razor", "x-bayes", "x-canit", "x-greylist", "x-rbl", "x-dnsbl", "x-haraka-", "x-halon", "x-icl-", "x-clx-",
		"x-aol-scoll", "x-me-vs", "x-mailchannels-", "x-recommended-action", "x-text-classification",
	} {
		if bytes.HasPrefix(name, []byte(prefix)) {
			return true
		}
	}
	// Filters without number put one of these in their fields' names.
	for _, word := range [...]string{"spam", "junk", "virus", "scan", "filter", "phish", "verdict", "quarantin", "authentication-results"} {
		if bytes.Contains(name, []byte(word)) {
			return true
		}
	}
	return false
}

// holdsVerdict reports whether a field that isAdded does not know by its
// lower-case name calls the message spam, as Haraka's "Precedence: junk" does.
func holdsVerdict(name, value []byte) bool {
	if string(name) == "precedence" { // whose "bulk" is the sender's word
		return mail.HasPrefixFold(value, "junk")
	}
	return len(value) <= maxTag && bytes.HasPrefix(name, []byte("x-")) && isVerdict(value) && !mail.HasPrefixFold(value, "bulk")
}
