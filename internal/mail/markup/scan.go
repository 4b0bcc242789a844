package markup

import (
	"bytes"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/internal/mail"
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

// A tag is a start tag or an end tag.
type tag struct {
	source []byte // the page from the name on
	name   []byte // in lower case
	key    uint64 // a hash of name
	kind   elementKind

	values  [otherAttribute][]byte // the first of each, as written
	present uint32                 // a bit for each of those
	names   [][]byte               // of all attributes, as written

	closed bool // it ends in "/>"
	broken bool // it has too many attributes, or a quotation mark that is never closed
	lower  []byte
}

func (t *tag) is(name string) bool  { return string(t.name) == name }
func (t *tag) has(some uint32) bool { return t.present&some != 0 }

// scan reads a tag from its name on, as the HTML standard's tokenizer does, and
// returns what follows it.
func (t *tag) scan(b []byte) (rest []byte) {
	for ; t.present != 0; t.present &= t.present - 1 {
		t.values[bits.TrailingZeros32(t.present)] = nil
	}
	i, upper := nameEnd(b, 0, endsTag)
	t.source, t.name, t.names, t.broken = b, b[:i], t.names[:0], false
	if upper {
		t.lower = mail.AppendLower(t.lower[:0], t.name)
		t.name = t.lower
	}
	t.key, t.kind = keyOf(t.name), kindOf(t.name)
	for {
		start := i
		for i < len(b) && (isSpace(b[i]) || b[i] == '/') {
			i++
		}
		if i == len(b) || b[i] == '>' {
			t.closed = i > start && b[i-1] == '/'
			return b[min(i+1, len(b)):]
		}
		i = t.scanAttribute(b, i)
	}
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

// scanAttribute reads the attribute at b[start] and returns its end.
func (t *tag) scanAttribute(b []byte, start int) int {
	i, upper := nameEnd(b, start+1, endsAttribute)
	if len(t.names) < maxAttributes {
		t.names = append(t.names, b[start:i])
	} else {
		t.broken = true
	}
	var buf [16]byte
	name := b[start:i]
	if upper || b[start] <= 'Z' {
		name = mail.AppendLower(buf[:0], name[:min(len(name), len(buf))])
	}
	var value []byte
	i = skipSpace(b, i)
	if i < len(b) && b[i] == '=' {
		value, i = t.scanValue(b, skipSpace(b, i+1))
	}
	if a := attributeOf(name); a != otherAttribute && !t.has(1<<a) {
		t.values[a] = value
		t.present |= 1 << a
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

// nameEnd returns the offset of the first of some bytes from b[i] on, and
// whether there may be capitals before it.
func nameEnd(b []byte, i int, ends uint64) (end int, upper bool) {
	all := byte(0x20)
	for ; i < len(b) && (b[i] >= 64 || ends>>(b[i]&63)&1 == 0); i++ {
		all &= b[i]
	}
	return i, all == 0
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
