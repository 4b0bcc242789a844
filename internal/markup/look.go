package markup

import (
	"bytes"
	"strconv"

	"github.com/chaff/chaff/internal/mime"
)

// A look is the part of an element's style that decides whether its text is seen.
type look struct {
	gone              bool // not drawn, whatever its children say
	invisible, tiny   bool // inherited, but a child can undo them
	color, background color
}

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
func (r *Reader) restyle(l *look, name []byte) {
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
	var conditional bool
	for _, a := range r.attributes {
		switch string(a.Name) {
		case "style":
			inline = a.Value
		case "class":
			conditional = r.sheet.apply(l, '.', a.Value) || conditional
		case "id":
			conditional = r.sheet.apply(l, '#', a.Value) || conditional
		case "hidden":
			l.gone = true
		case "color", "text":
			l.color = parseColor(a.Value)
		case "bgcolor":
			l.setBackground(parseColor(a.Value))
		case "size":
			l.tiny = false
		}
	}
	for _, a := range r.attributes {
		if string(a.Name) == "background" {
			l.background = unknown
		}
	}
	l.declare(inline)
	if conditional {
		*l = look{color: unknown, background: unknown}
	}
}

func (l *look) setBackground(c color) {
	if c != transparent {
		l.background = c
	}
}

// declare applies a list of CSS declarations.
func (l *look) declare(css []byte) {
	var flat, clipped, faded, away, image bool
	var buf [24]byte
	for len(css) > 0 {
		var name, value []byte
		value, css = cutByte(css, ';')
		name, value = cutByte(value, ':')
		if name = bytes.TrimSpace(name); len(name) > len(buf) {
			continue
		}
		value = value[skipSpace(value, 0):]
		switch string(mime.AppendLower(buf[:0], name)) {
		case "display":
			l.gone = mime.HasPrefixFold(value, "none")
		case "visibility":
			l.invisible = mime.HasPrefixFold(value, "hidden") || mime.HasPrefixFold(value, "collapse")
		case "opacity":
			n, _, ok := parseLength(value)
			faded = ok && n < 0.05
		case "font-size":
			l.setFontSize(value)
		case "font":
			l.tiny = false
			if n, _, ok := parseLength(value); ok && n == 0 {
				l.tiny = true
			}
		case "height", "max-height", "width", "max-width":
			n, _, ok := parseLength(value)
			flat = flat || ok && n == 0
		case "overflow":
			clipped = mime.HasPrefixFold(value, "hidden")
		case "left", "top", "text-indent", "margin-left":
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
	l.gone = l.gone || flat && clipped || faded || away
	if image {
		l.background = unknown
	}
}

func (l *look) setFontSize(value []byte) {
	n, unit, ok := parseLength(value)
	switch {
	case !ok:
		l.tiny = l.tiny && mime.HasPrefixFold(value, "inherit")
	case mime.HasPrefixFold(unit, "em"):
		l.tiny = l.tiny || n < 0.1
	case mime.HasPrefixFold(unit, "%"):
		l.tiny = l.tiny || n < 10
	case mime.HasPrefixFold(unit, "p"): // px or pt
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
	case mime.HasPrefixFold(value, "rgb("):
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
		if c = c<<4 | n; len(value) == 3 {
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
