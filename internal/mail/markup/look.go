package markup

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/chaff/chaff/internal/mail"
)

// A look is the part of an element's style that decides whether its text is seen.
type look struct {
	gone              bool // not drawn, whatever its children say
	invisible, tiny   bool // inherited, but a child can undo them
	color, background color
}

// doubtful is the look of an element whose style cannot be known.
var doubtful = look{color: unknown, background: unknown}

// A color is 0xRRGGBB or one of the constants.
type color int32

const (
	white       color = 0xffffff
	unknown     color = -1
	transparent color = -2
)

func (l look) visible() bool {
	return !l.gone && !l.invisible && !l.tiny && l.color != transparent && !l.color.near(l.background)
}

// near reports whether two known colours are too close to tell apart.
func (c color) near(d color) bool {
	if c < 0 || d < 0 {
		return false
	}
	for shift := 0; shift < 24; shift += 8 {
		if diff := c>>shift&0xff - d>>shift&0xff; diff < -8 || diff > 8 {
			return false
		}
	}
	return true
}

// restyle applies the current tag to l, which holds what it inherits.
func (r *Reader) restyle(l *look, name []byte, kind elementKind) {
	if l.gone {
		return
	}
	if string(name) == "a" {
		l.color = unknown
	}
	if r.sheet.paints {
		l.background = unknown
	}
	var inline []byte
	var picture bool
	doubt := len(r.attributes) == maxAttributes
	for i, a := range r.attributes {
		switch string(a.Name) {
		case "style":
			if r.first(i) {
				inline = a.Value
			}
		case "class":
			doubt = r.first(i) && r.sheet.apply(l, pack(name), '.', a.Value) || doubt
		case "id":
			doubt = r.first(i) && r.sheet.apply(l, pack(name), '#', a.Value) || doubt
		case "hidden":
			l.gone = true
		case "color":
			if string(name) == "font" && r.first(i) {
				l.color = parseColor(a.Value)
			}
		case "text":
			if string(name) == "body" && r.first(i) {
				l.color = parseColor(a.Value)
			}
		case "bgcolor":
			if (kind&(grid|cell) != 0 || string(name) == "body" || string(name) == "marquee") && r.first(i) {
				l.setBackground(parseColor(a.Value))
			}
		case "background":
			picture = true
		case "size":
			l.tiny = false
		}
	}
	if picture {
		l.background = unknown
	}
	l.declare(inline)
	if doubt {
		*l = doubtful
	}
}

// first reports whether no attribute before the i-th has its name. Browsers
// ignore the later ones.
func (r *Reader) first(i int) bool {
	return !slices.ContainsFunc(r.attributes[:i], func(a Attribute) bool { return bytes.Equal(a.Name, r.attributes[i].Name) })
}

func (l *look) setBackground(c color) {
	if c != transparent {
		l.background = c
	}
}

// declare applies a list of CSS declarations.
func (l *look) declare(css []byte) {
	var flat, clipped, faded, away, offset, positioned, image bool
	all, before := css, *l
	var buf [24]byte
	for len(css) > 0 {
		var name, value []byte
		value, css = cutByte(css, ';')
		name, value = cutByte(value, ':')
		name = bytes.TrimSpace(name)
		if len(name) > len(buf) {
			continue
		}
		value = value[skipSpace(value, 0):]
		switch string(mail.AppendLower(buf[:0], name)) {
		case "display":
			l.gone = isKeyword(value, "none")
		case "visibility":
			l.invisible = isKeyword(value, "hidden") || isKeyword(value, "collapse")
		case "opacity":
			n, _, ok := parseLength(value)
			faded = ok && n < 0.05
		case "font-size":
			l.setFontSize(value)
		case "font":
			n, _, ok := parseLength(value)
			l.tiny = ok && n == 0
		case "height", "max-height", "width", "max-width":
			n, _, ok := parseLength(value)
			flat = flat || ok && n == 0
		case "overflow":
			clipped = isKeyword(value, "hidden")
		case "position":
			positioned = !isKeyword(value, "static")
		case "left", "top":
			n, _, ok := parseLength(value)
			offset = offset || ok && n <= -999
		case "text-indent", "margin-left":
			n, _, ok := parseLength(value)
			away = away || ok && n <= -999
		case "color":
			l.color = parseColor(value)
		case "background", "background-color":
			l.setBackground(parseColor(value))
			image = image || bytes.Contains(value, []byte("url(")) || bytes.Contains(value, []byte("gradient("))
		case "background-image":
			image = true
		}
	}
	l.gone = l.gone || flat && clipped || faded || away || offset && positioned
	if image {
		l.background = unknown
	}
	if *l != before && !l.visible() && enclosesSemicolon(all) {
		*l = doubtful
	}
}

// enclosesSemicolon reports whether some semicolon in css ends no declaration,
// being escaped, or inside a string, brackets or a comment.
func enclosesSemicolon(css []byte) bool {
	for i := 0; i < len(css); i++ {
		var closer string
		switch c := css[i]; {
		case c == '\'':
			closer = "'"
		case c == '"':
			closer = `"`
		case c == '(':
			closer = ")"
		case c == '[':
			closer = "]"
		case c == '{':
			closer = "}"
		case c == '/' && bytes.HasPrefix(css[i:], []byte("/*")):
			closer, i = "*/", i+1
		case c == '\\' && bytes.HasPrefix(css[i+1:], []byte(";")):
			return true
		default:
			continue
		}
		inside, _, _ := bytes.Cut(css[i+1:], []byte(closer))
		if bytes.IndexByte(inside, ';') >= 0 {
			return true
		}
		i += len(inside) + len(closer)
	}
	return false
}

// isKeyword reports whether a declaration's value is the lower-case word.
func isKeyword(value []byte, word string) bool {
	if !mail.HasPrefixFold(value, word) {
		return false
	}
	rest := bytes.TrimSpace(value[len(word):])
	return len(rest) == 0 || rest[0] == '!' || rest[0] == '/'
}

func (l *look) setFontSize(value []byte) {
	n, unit, ok := parseLength(value)
	switch {
	case !ok:
		l.tiny = l.tiny && mail.HasPrefixFold(value, "inherit")
	case mail.HasPrefixFold(unit, "em"):
		l.tiny = l.tiny || n < 0.1
	case mail.HasPrefixFold(unit, "%"):
		l.tiny = l.tiny || n < 10
	case mail.HasPrefixFold(unit, "px"), mail.HasPrefixFold(unit, "pt"):
		l.tiny = n < 2
	default:
		l.tiny = n == 0
	}
}

func parseLength(value []byte) (n float64, unit []byte, ok bool) {
	end := 0
	for end < len(value) && end < 16 && (value[end]-'0' < 10 || value[end] == '.' || value[end] == '-') {
		end++
	}
	if end == 0 || value[end-1]-'0' >= 10 {
		return 0, nil, false
	}
	n, err := strconv.ParseFloat(string(value[:end]), 64)
	return n, value[end:], err == nil
}

func parseColor(value []byte) color {
	value, _ = cutByte(value, '!')
	value = bytes.TrimSpace(value)
	switch {
	case bytes.EqualFold(value, []byte("white")):
		return white
	case bytes.EqualFold(value, []byte("black")):
		return 0
	case bytes.EqualFold(value, []byte("transparent")):
		return transparent
	case mail.HasPrefixFold(value, "rgb("):
		var c color
		value = value[len("rgb("):]
		for range 3 {
			n, rest, ok := parseLength(bytes.TrimLeft(value, ", "))
			if !ok || n < 0 || n > 255 {
				return unknown
			}
			c, value = c<<8|color(n), rest
		}
		return c
	}
	value = bytes.TrimPrefix(value, []byte("#"))
	if len(value) != 3 && len(value) != 6 {
		return unknown
	}
	var c color
	for _, digit := range value {
		n := color(bytes.IndexByte([]byte("0123456789abcdef"), digit|0x20))
		if n < 0 {
			return unknown
		}
		c = c<<4 | n
		if len(value) == 3 {
			c = c<<4 | n
		}
	}
	return c
}

func cutByte(b []byte, separator byte) (before, after []byte) {
	if i := bytes.IndexByte(b, separator); i >= 0 {
		return b[:i], b[i+1:]
	}
	return b, nil
}
