package markup

import (
	"bytes"
	"math"
)

// Lengths in pixels at which a box may hide its text.
const (
	minBox   = 8   // a box less high or wide holds no letter
	minWidth = 100 // a narrower box may cut words off
	maxPull  = 40  // of a negative margin, or of an offset
	maxPush  = 600 // of a positive margin, padding or indent
	maxPinch = 3   // of negative spacing between letters
)

// propertyOf returns what evaluates a property, or nil if it hides nothing.
func propertyOf(name []byte) func(*compiler, []byte) {
	switch string(name) {
	case "color":
		return (*compiler).color
	case "background-color":
		return (*compiler).backgroundColor
	case "background":
		return (*compiler).background
	case "background-image", "border-image", "border-image-source":
		return func(c *compiler, v []byte) { c.mark(pictured, !isNeutral(v)) }
	case "box-shadow":
		return func(c *compiler, v []byte) { c.mark(pictured, contains(v, "inset")) }
	case "background-clip":
		return func(c *compiler, v []byte) { c.mark(obscured, !bytes.HasSuffix(v, []byte("-box")) && !isNeutral(v)) }
	case "opacity":
		return (*compiler).opacity
	case "font-size":
		return func(c *compiler, v []byte) { c.fontSize(v, true) }
	case "font":
		return (*compiler).font
	case "line-height":
		return func(c *compiler, v []byte) { c.lineHeight(v, true) }
	case "display":
		return (*compiler).display
	case "position":
		return (*compiler).position
	case "overflow", "overflow-x", "overflow-y", "overflow-block", "overflow-inline", "contain":
		return func(c *compiler, v []byte) { c.mark(clipping, !isNeutral(v) || string(v) == "auto") }
	case "height", "max-height", "block-size", "max-block-size":
		return func(c *compiler, v []byte) { c.size(v, math.MaxFloat32) }
	case "width", "max-width", "inline-size", "max-inline-size":
		return func(c *compiler, v []byte) { c.size(v, minWidth) }
	case "white-space", "text-wrap", "text-wrap-mode":
		return func(c *compiler, v []byte) { c.mark(bounded, contains(v, "nowrap") || string(v) == "pre") }
	case "aspect-ratio", "grid-template-rows", "grid-auto-rows", "line-clamp":
		return func(c *compiler, v []byte) { c.mark(flat, !isNeutral(v)) }
	case "left", "top", "right", "bottom", "inset", "inset-inline", "inset-inline-start", "inset-inline-end",
		"inset-block", "inset-block-start", "inset-block-end":
		return func(c *compiler, v []byte) { c.mark(shifted, !within(v, -maxPull, maxPull)) }
	case "margin", "margin-left", "margin-top", "margin-right", "margin-inline", "margin-inline-start",
		"margin-inline-end", "margin-block", "margin-block-start",
		"padding", "padding-left", "padding-inline", "padding-inline-start":
		return func(c *compiler, v []byte) { c.mark(obscured, !within(v, -maxPull, maxPush)) }
	case "text-indent":
		return func(c *compiler, v []byte) { c.mark(obscured, !within(v, -minWidth, maxPush)) }
	case "letter-spacing", "word-spacing":
		return func(c *compiler, v []byte) { c.mark(obscured, !within(v, -maxPinch, maxPull)) }
	case "transform", "translate", "rotate", "offset", "offset-path", "filter", "clip", "clip-path", "mask", "mask-image",
		"mask-box-image", "mix-blend-mode", "animation", "animation-name", "visibility", "content-visibility",
		"text-fill-color", "text-security", "font-size-adjust":
		return func(c *compiler, v []byte) { c.mark(obscured, !isNeutral(v) && !isOtherDialect(v)) }
	case "scale":
		return func(c *compiler, v []byte) { c.mark(obscured, !isWhole(v)) }
	case "zoom": // of which none at all means no change
		return func(c *compiler, v []byte) { c.mark(obscured, !isWhole(v) && string(v) != "0%") }
	case "all":
		return func(c *compiler, _ []byte) { c.traits |= obscured }
	case "direction":
		return func(c *compiler, v []byte) { c.mark(rightToLeft, string(v) == "rtl") }
	case "unicode-bidi":
		return func(c *compiler, v []byte) { c.mark(overriding, contains(v, "override")) }
	case "content":
		return (*compiler).content
	}
	return nil
}

func isNeutral(value []byte) bool {
	switch string(value) {
	case "none", "auto", "normal", "visible", "initial", "inherit", "unset", "revert", "scale(1)":
		return true
	}
	return false
}

func isWhole(scale []byte) bool {
	return isNeutral(scale) || string(scale) == "1" || string(scale) == "100%"
}

// isOtherDialect reports whether a value is one of Internet Explorer's filters.
func isOtherDialect(value []byte) bool { return bytes.HasPrefix(value, []byte("progid:")) }

// within reports whether every length in a value is known to lie between two
// numbers of pixels. A mere word is no length.
func within(value []byte, low, high float32) bool {
	for len(value) > 0 {
		var word []byte
		word, value = cutByte(value, ' ')
		n, ok := parseLength(word, usualFont, viewport)
		if ok && (n < low || n > high) || !ok && bytes.ContainsAny(word, "(123456789") {
			return false
		}
	}
	return true
}

func (c *compiler) setInk(k color, certain bool) {
	c.set(ink, k.luma, 0, certain)
	c.set(inkAlpha, exactly(k.alpha), 0, certain)
}

func (c *compiler) setPaper(k color, certain bool) {
	c.mark(painted, k.alpha > 0)
	c.set(paper, span{k.alpha * k.luma.low, k.alpha * k.luma.high}, 1-k.alpha, certain)
}

// quirkyColor is parseColor, and also reads digits without their "#", as
// browsers do on some pages.
func quirkyColor(value []byte) (k color, certain, ok bool) {
	if k, ok := parseColor(value); ok {
		return k, true, true
	}
	k, ok = hexColor(value)
	return k, false, ok
}

func (c *compiler) color(value []byte) {
	switch string(value) {
	case "inherit", "unset", "currentcolor":
		c.set(ink, span{}, 1, true)
		c.set(inkAlpha, span{}, 1, true)
	case "initial":
		c.setInk(rgb(0, 0, 0, 1), true)
	default:
		if k, certain, ok := quirkyColor(value); ok {
			c.setInk(k, certain)
		}
	}
}

func (c *compiler) backgroundColor(value []byte) {
	switch string(value) {
	case "inherit", "unset", "initial":
		c.setPaper(color{}, true)
	default:
		if k, certain, ok := quirkyColor(value); ok {
			c.setPaper(k, certain)
		}
	}
}

// background is certain only if it is one word, since a browser drops the whole
// for any word that is out of place.
func (c *compiler) background(value []byte) {
	var k color
	words := 0
	for ; len(value) > 0; words++ {
		var word []byte
		word, value = cutCSS(value, ' ')
		found, certain, ok := quirkyColor(word)
		switch {
		case ok && found == anyColor: // a picture, most likely
			c.traits |= pictured
		case ok && (certain || len(word) > 4):
			k = found
		}
		if !certain && string(word) != "none" {
			words++
		}
	}
	c.setPaper(k, words == 1)
}

func (c *compiler) opacity(value []byte) {
	n, unit, ok := cutNumber(value)
	if string(unit) == "%" {
		n, unit = n/100, nil
	}
	switch {
	case ok && len(unit) == 0:
		c.set(opacity, span{}, min(max(n, 0), 1), false)
	case !isNeutral(value):
		c.traits |= obscured
	}
}

// fontSize reports whether value is a size.
func (c *compiler) fontSize(value []byte, certain bool) bool {
	own, ok := parseLength(value, 0, 0)
	share, _ := parseLength(value, 1, 1)
	share -= own
	switch string(value) {
	case "xx-small", "x-small":
		own = 9
	case "small", "medium", "large", "x-large", "xx-large", "xxx-large", "initial":
		own = 13
	case "smaller":
		share = 1 / 1.2
	case "larger", "inherit", "unset", "revert":
		share = 1
	default:
		if own < 0 || share < 0 || !ok && !bytes.ContainsAny(value, "(0123456789") {
			return false
		}
		// A number with no unit counts only on some pages.
		certain = certain && ok && (own == 0 || !isDigit(value[len(value)-1]))
	}
	c.set(fontSize, exactly(own), share, certain)
	return true
}

func (c *compiler) lineHeight(value []byte, certain bool) {
	n, ok := parseLength(value, usualFont, usualFont)
	switch {
	case string(value) == "normal":
		n = usualFont
	case string(value) == "inherit":
		c.set(lineHeight, span{}, 1, certain)
		return
	case n < 0 || !ok && !bytes.ContainsAny(value, "(0123456789"):
		return
	case isDigit(value[len(value)-1]):
		n *= usualFont
	}
	c.set(lineHeight, exactly(n), 0, certain)
}

// font finds the size and the line height among the shorthand's words.
func (c *compiler) font(value []byte) {
	for len(value) > 0 {
		var word []byte
		word, value = cutCSS(value, ' ')
		size, height := cutByte(word, '/')
		if len(size) == 3 && bytes.HasSuffix(size, []byte("00")) || !c.fontSize(size, false) { // a weight, or another word
			continue
		}
		if len(height) == 0 && (len(size) < len(word) || bytes.HasPrefix(value, []byte("/"))) {
			height, _ = cutCSS(bytes.TrimLeft(value, "/ "), ' ')
		}
		c.lineHeight(height, false)
		return
	}
}

func (c *compiler) display(value []byte) {
	switch {
	case string(value) == "none" || contains(value, "(") || contains(value, "table-column"):
		c.traits |= gone
	case string(value) == "contents":
		c.traits |= displayed | flat
	default:
		c.traits |= displayed
	}
}

func (c *compiler) position(value []byte) {
	c.mark(positioned, string(value) != "static")
	c.mark(floating, string(value) == "absolute" || string(value) == "fixed" || contains(value, "("))
}

// size reads a height or width, which is ample from so many pixels on.
func (c *compiler) size(value []byte, ample float32) {
	n, ok := parseLength(value, usualFont, viewport)
	if ok {
		c.mark(flat, n < minBox)
		c.mark(bounded, n < ample && string(value) != "100%")
	} else {
		c.mark(bounded, bytes.ContainsAny(value, "(0123456789"))
	}
}

func (c *compiler) content(value []byte) {
	if value[0] == '"' || value[0] == '\'' {
		c.generated = append(append(c.generated, bytes.Trim(value, `"'`)...), '\n')
	}
}
