package markup

import (
	"bytes"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/swar"
)

// An attribute is one of those that matter here.
type attribute uint8

const (
	styleAttribute attribute = iota
	classAttribute
	idAttribute
	hrefAttribute
	srcAttribute
	actionAttribute
	altAttribute
	valueAttribute
	placeholderAttribute
	openAttribute
	linkAttribute
	relAttribute
	mediaAttribute
	typeAttribute

	// These are presentational: they stand for a style.
	hiddenAttribute
	popoverAttribute
	dirAttribute
	backgroundAttribute
	bgcolorAttribute
	colorAttribute
	textAttribute
	sizeAttribute

	otherAttribute

	presentational = 1<<otherAttribute - 1<<hiddenAttribute
)

func attributeOf(name []byte) attribute {
	switch string(name) {
	case "style":
		return styleAttribute
	case "class":
		return classAttribute
	case "id":
		return idAttribute
	case "href":
		return hrefAttribute
	case "src":
		return srcAttribute
	case "action":
		return actionAttribute
	case "alt":
		return altAttribute
	case "value":
		return valueAttribute
	case "placeholder":
		return placeholderAttribute
	case "open":
		return openAttribute
	case "link":
		return linkAttribute
	case "rel":
		return relAttribute
	case "media":
		return mediaAttribute
	case "type":
		return typeAttribute
	case "hidden":
		return hiddenAttribute
	case "popover":
		return popoverAttribute
	case "dir":
		return dirAttribute
	case "background":
		return backgroundAttribute
	case "bgcolor":
		return bgcolorAttribute
	case "color":
		return colorAttribute
	case "text":
		return textAttribute
	case "size":
		return sizeAttribute
	}
	return otherAttribute
}

// maxAttributes bounds the names that are listed for one tag.
const maxAttributes = 64

// A meaning is what a name stands for, as that of a tag and of an attribute.
type meaning struct {
	written   uint64 // of a short name, with its size in the top byte
	lower     [8]byte
	key       uint64 // tells it from other names
	selector  uint64 // its key in a stylesheet
	kind      elementKind
	attribute attribute
}

func meaningOf(lower []byte) meaning {
	m := meaning{key: keyOf(lower), selector: nameKey(tagMark, lower), kind: kindOf(lower), attribute: attributeOf(lower)}
	copy(m.lower[:], lower)
	return m
}

func keyOf(name []byte) (key uint64) {
	if len(name) > 8 {
		return xxhash.Sum64(name)
	}
	for _, c := range name {
		key = key<<8 | uint64(c)
	}
	return key
}

// A tag is a start tag or an end tag.
type tag struct {
	source   []byte // the page from the name on
	name     []byte // in lower case
	key      uint64 // a hash of name
	selector uint64 // its key in a stylesheet
	kind     elementKind

	values  [otherAttribute + 1][]byte // stale unless present; the last takes all others
	present uint32                     // a bit for each of those
	names   [][]byte                   // of all attributes, as written

	closed bool // it ends in "/>"
	broken bool // it has too many attributes, or a quotation mark that is never closed
	lower  []byte
	short  [8]byte
}

func (t *tag) is(name string) bool  { return string(t.name) == name }
func (t *tag) has(some uint32) bool { return t.present&some != 0 }

// value returns the first value of an attribute as it is written, or nil.
func (t *tag) value(a attribute) []byte {
	if !t.has(1 << a) {
		return nil
	}
	return t.values[a]
}

// A lexicon remembers the meanings of short names. Looking one up takes no branch
// that depends on the name, as a loop over its letters and a switch would.
type lexicon [256]meaning

const maxShort = 7

// find returns the meaning of the short name that starts x.
func (l *lexicon) find(x uint64, size int) *meaning {
	x = x&(1<<(8*size&63)-1) | uint64(size)<<56
	m := &l[slotOf(x, len(l))]
	if m.written != x {
		m.learn(x)
	}
	return m
}

func (m *meaning) learn(written uint64) {
	var name, lower [8]byte
	binary.LittleEndian.PutUint64(name[:], written)
	*m = meaningOf(mail.AppendLower(lower[:0], name[:name[7]]))
	m.written = written
}

// scan reads a tag from its name on, as the HTML standard's tokenizer does, and
// returns what follows it.
func (t *tag) scan(b []byte, known *lexicon) (rest []byte) {
	t.source, t.names, t.present, t.broken = b, t.names[:0], 0, false
	x := swar.Load(b, 0)
	i := nameEnd(b, letters(x), endsTag)
	if i <= maxShort {
		m := known.find(x, i)
		t.short, t.name, t.key, t.selector, t.kind = m.lower, t.short[:i], m.key, m.selector, m.kind
	} else {
		t.lower = mail.AppendLower(t.lower[:0], b[:i])
		m := meaningOf(t.lower)
		t.name, t.key, t.selector, t.kind = t.lower, m.key, m.selector, m.kind
	}
	for {
		start := i
		for i < len(b) && (isSpace(b[i]) || b[i] == '/') {
			i++
		}
		if i == len(b) || b[i] == '>' {
			t.closed = i > start && b[i-1] == '/'
			return b[min(i+1, len(b)):]
		}
		i = t.scanAttribute(b, i, known)
	}
}

// scanAttribute reads the attribute at b[start] and returns its end.
func (t *tag) scanAttribute(b []byte, start int, known *lexicon) int {
	x := swar.Load(b, start)
	i := nameEnd(b, start+max(1, letters(x)), endsAttribute)
	name := b[start:i]
	var a attribute
	if len(name) <= maxShort {
		a = known.find(x, len(name)).attribute
	} else {
		var buf [16]byte
		a = attributeOf(mail.AppendLower(buf[:0], name[:min(len(name), len(buf))]))
	}
	if len(t.names) < maxAttributes {
		t.names = append(t.names, name)
	} else {
		t.broken = true
	}
	var value []byte
	i = skipSpace(b, i)
	if i < len(b) && b[i] == '=' {
		value, i = t.scanValue(b, skipSpace(b, i+1))
	}
	if bit := uint32(1) << (a & 31) &^ (1 << otherAttribute); !t.has(bit) {
		t.values[a], t.present = value, t.present|bit
	}
	return i
}

// scanValue reads an attribute's value at b[i]. A quotation mark that is
// never closed counts as none.
func (t *tag) scanValue(b []byte, i int) (value []byte, end int) {
	if i < len(b) && (b[i] == '"' || b[i] == '\'') {
		if n := bytes.IndexByte(b[i+1:], b[i]); n >= 0 {
			return b[i+1 : i+1+n], i + n + 2
		}
		t.broken = true
	}
	for end = i; end < len(b) && !isSpace(b[end]) && b[end] != '>'; {
		end++
	}
	return b[i:end], end
}

// Sets of the bytes below 64.
const (
	spaces        = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\f' | 1<<'\r'
	endsTag       = spaces | 1<<'/' | 1<<'>'
	endsAttribute = endsTag | 1<<'='
)

// letters counts the bytes that start x and have the bit 0x40, as letters do and
// nothing that ends a name does.
func letters(x uint64) int { return swar.First(^x << 1 & swar.Highs) }

// nameEnd returns the offset of the first of some bytes from b[i] on.
func nameEnd(b []byte, i int, ends uint64) int {
	for i < len(b) && (b[i] >= 64 || ends>>(b[i]&63)&1 == 0) {
		i++
	}
	return i
}

// cutElement splits html at the end tag of the named element, if it has one.
func cutElement(html, name []byte) (content, rest []byte) {
	for at := 0; ; {
		i := bytes.Index(html[at:], []byte("</"))
		if i < 0 {
			return html, nil
		}
		at += i + 2
		if end := at + len(name); end < len(html) && uint64(endsTag)>>html[end]&1 != 0 && bytes.EqualFold(html[at:end], name) {
			return html[:at-2], html[at-2:]
		}
	}
}

// skipComment returns what follows the comment that starts b. Its two opening
// hyphens may also close it.
func skipComment(b []byte) []byte {
	for at := len("<!--"); ; {
		i := bytes.IndexByte(b[at:], '>')
		if i < 0 {
			return b[len(b):]
		}
		at += i + 1
		if bytes.HasSuffix(b[:at], []byte("-->")) || at > 7 && bytes.HasSuffix(b[:at], []byte("--!>")) {
			return b[at:]
		}
	}
}

// golden is 2⁶⁴ over the golden ratio, a multiplier that mixes well.
const golden = 0x9e3779b97f4a7c15

// slotOf spreads keys over the slots of a cache.
func slotOf(key uint64, slots int) uint64 { return key * golden >> 32 * uint64(slots) >> 32 }

func skipSpace(b []byte, i int) int {
	for i < len(b) && isSpace(b[i]) {
		i++
	}
	return i
}

func trimSpace(b []byte) []byte {
	b = b[skipSpace(b, 0):]
	for len(b) > 0 && isSpace(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}

func cutByte(b []byte, separator byte) (before, after []byte) {
	if i := bytes.IndexByte(b, separator); i >= 0 {
		return b[:i], b[i+1:]
	}
	return b, nil
}

func contains(b []byte, s string) bool { return bytes.Contains(b, []byte(s)) }

func containsFold(b, piece []byte) bool {
	for i := 0; i+len(piece) <= len(b); i++ {
		if b[i]|0x20 == piece[0]|0x20 && bytes.EqualFold(b[i:i+len(piece)], piece) {
			return true
		}
	}
	return false
}

func isSpace(c byte) bool  { return c <= ' ' && uint64(spaces)>>(c&63)&1 != 0 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
