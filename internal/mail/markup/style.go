package markup

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/swar"
)

// A compiler turns declarations into styles. Where a property can hide text
// and its value cannot be evaluated, it does hide it.
type compiler struct {
	settings  []setting // of all of a page's styles
	generated []byte    // the text of its content properties
	effects   effectCache

	// The style and the declaration that are being compiled.
	start     int
	traits    traits
	important bool
	value     []byte
}

func (c *compiler) reset() {
	c.settings, c.generated = c.settings[:0], c.generated[:0]
	switch len(c.effects) {
	case 0: // for a process that reads one page, fresh memory would cost more than it saves
		c.effects = make(effectCache, 1)
	case 1:
		c.effects = make(effectCache, cachedEffects)
	}
}

func (c *compiler) begin() { c.start, c.traits, c.important = len(c.settings), 0, false }

func (c *compiler) end() style { return style{c.settings[c.start:], c.traits} }

// An effect is what one declaration adds to a style, wherever it stands.
type effect struct {
	text     [92]byte // the declaration, with its semicolon if it has one
	size     uint8    // of text
	count    uint8    // of settings
	traits   traits
	settings [2]setting // no property makes more
}

// An effectCache holds the latest declarations. There are few ways to write
// "font-size:14px", so most of those in mail are found here.
type effectCache []effect

// cachedEffects fill 256 KiB. Half as many cost today's mail 2% more time.
const cachedEffects = 2048

// slot returns where a declaration belongs. Its two ends tell it from most others.
func (c effectCache) slot(text []byte) *effect {
	h := uint64(len(text))
	for _, at := range [...]int{0, max(0, len(text)-16), max(0, len(text)-8)} {
		h = bits.RotateLeft64((h^swar.Load(text, at))*golden, 32)
	}
	return &c[slotOf(h, len(c))]
}

func (c *compiler) compile(css []byte) style {
	c.begin()
	for css = css[skipSpace(css, 0):]; len(css) > 0; css = css[skipSpace(css, 0):] {
		text := css
		if i := bytes.IndexByte(css, ';'); i >= 0 {
			text = css[:i+1]
		}
		e := c.effects.slot(text)
		if string(e.text[:e.size]) == string(text) {
			css = css[len(text):]
		} else {
			css = c.evaluate(e, css, len(text))
		}
		c.traits |= e.traits
		for _, s := range e.settings[:e.count] {
			c.add(s)
		}
	}
	return c.end()
}

// evaluate puts the effect of the first declaration of css in e, and returns the
// rest. The first semicolon, or else the end, is size bytes in.
func (c *compiler) evaluate(e *effect, css []byte, size int) []byte {
	start, traits, generated := c.start, c.traits, len(c.generated)
	c.begin()
	declaration, after := cutCSS(css, ';')
	name, rest := cutName(skipBlank(declaration))
	rest = skipBlank(rest)
	switch {
	case len(rest) == 0:
	case rest[0] == ':':
		c.declare(name, rest[1:])
	case rest[0] == '\\' || rest[0] == '@': // an escape may spell any name, and an at-rule ends elsewhere
		c.traits |= obscured
	}
	e.size, e.count, e.traits = 0, uint8(copy(e.settings[:], c.settings[c.start:])), c.traits
	// It is not kept if that semicolon is inside it, or if it has text to add each time.
	if len(declaration) == len(bytes.TrimSuffix(css[:size], []byte(";"))) && size <= len(e.text) && len(c.generated) == generated {
		e.size = uint8(copy(e.text[:], css[:size]))
	}
	c.settings, c.start, c.traits = c.settings[:c.start], start, traits
	return after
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

func (c *compiler) set(q quantity, own span, share float32, certain bool) {
	c.add(setting{own, share, q, certain, c.important})
}

// add adds a setting, and removes those of the same style that it overrules.
func (c *compiler) add(s setting) {
	overruled := func(old setting) bool { return old.quantity == s.quantity && (s.important || !old.important) }
	if s.certain && slices.ContainsFunc(c.settings[c.start:], overruled) {
		c.settings = c.settings[:c.start+len(slices.DeleteFunc(c.settings[c.start:], overruled))]
	}
	const maxSettings = 32
	if len(c.settings)-c.start == maxSettings {
		c.traits |= obscured
		return
	}
	c.settings = append(c.settings, s)
}
