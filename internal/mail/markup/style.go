package markup

import (
	"bytes"
	"slices"

	"github.com/chaff/chaff/internal/mail"
)

// A compiler turns declarations into styles. Where a property can hide text
// and its value cannot be evaluated, it does hide it.
type compiler struct {
	settings  []setting // of all of a page's styles
	generated []byte    // the text of its content properties

	// The style and the declaration that are being compiled.
	start     int
	traits    traits
	important bool
	value     []byte
}

func (c *compiler) reset() { c.settings, c.generated = c.settings[:0], c.generated[:0] }

func (c *compiler) begin() { c.start, c.traits, c.important = len(c.settings), 0, false }

func (c *compiler) end() style { return style{c.settings[c.start:], c.traits} }

func (c *compiler) compile(css []byte) style {
	c.begin()
	for len(css) > 0 {
		var declaration []byte
		declaration, css = cutCSS(css, ';')
		name, rest := cutName(skipBlank(declaration))
		rest = skipBlank(rest)
		switch {
		case len(rest) == 0:
		case rest[0] == ':':
			c.declare(name, rest[1:])
		case rest[0] == '\\' || rest[0] == '@': // an escape may spell any name, and an at-rule ends elsewhere
			c.traits |= obscured
		}
	}
	return c.end()
}

func (c *compiler) declare(name, raw []byte) {
	var buf [32]byte
	name = mail.AppendLower(buf[:0], name[:min(len(name), len(buf))])
	prefixed := len(name) > 0 && name[0] == '-'
	if prefixed {
		name = bytes.TrimPrefix(bytes.TrimPrefix(name, []byte("-webkit-")), []byte("-moz-"))
	}
	p := propertyOf(name)
	if p == nil {
		// An escape may spell "url(", after which quotation marks mean nothing.
		if escape := bytes.IndexByte(raw, '\\'); escape >= 0 && bytes.IndexByte(raw[escape:], '(') >= 0 {
			c.traits |= obscured
		}
		return
	}
	c.value = appendValue(c.value[:0], raw)
	value, important := cutImportant(c.value)
	c.important = important
	switch {
	case len(value) == 0:
	case string(name) != "content" && bytes.IndexByte(value, '\\') >= 0, prefixed && isQuantity(name):
		c.traits |= obscured
	default:
		p(c, value)
	}
}

func cutImportant(value []byte) (rest []byte, important bool) {
	if rest, ok := bytes.CutSuffix(value, []byte("important")); ok {
		if rest, ok := bytes.CutSuffix(trimSpace(rest), []byte("!")); ok {
			return trimSpace(rest), true
		}
	}
	return value, false
}

// isQuantity reports whether a property can bring text back into view, which
// with a vendor's prefix it does not do in every browser.
func isQuantity(name []byte) bool {
	switch string(name) {
	case "color", "background", "background-color", "font-size", "line-height":
		return true
	}
	return false
}

func (c *compiler) mark(t traits, has bool) {
	if has {
		c.traits |= t
	}
}

// set adds a setting, and removes those of the same style that it overrules.
func (c *compiler) set(q quantity, own span, share float32, certain bool) {
	if certain {
		kept := slices.DeleteFunc(c.settings[c.start:], func(s setting) bool { return s.quantity == q && (c.important || !s.important) })
		c.settings = c.settings[:c.start+len(kept)]
	}
	const maxSettings = 32
	if len(c.settings)-c.start == maxSettings {
		c.traits |= obscured
		return
	}
	c.settings = append(c.settings, setting{own, share, q, certain, c.important})
}
