package markup

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/internal/mail"
)

// A styleCache holds compiled style attributes, which a page repeats a lot.
type styleCache [256]struct {
	css []byte
	style
}

// match returns the styles that may apply to a tag's element, and appends to
// r.held those of its names that selectors ask for.
func (r *Reader) match(t *tag) []match {
	r.matches = r.matches[:0]
	if t.kind&styled != 0 {
		r.matchBrowser(t)
	}
	if t.has(presentational) {
		r.matchAttributes(t)
	}
	if len(r.sheet.rules) > 0 {
		r.matchRules(t)
	}
	if css := t.value(styleAttribute); len(css) > 0 {
		r.matches = append(r.matches, match{r.inline(css), fromInline, true})
	}
	return r.matches
}

func (r *Reader) inline(css []byte) style {
	cached := &r.styles[xxhash.Sum64(css)%uint64(len(r.styles))]
	if !bytes.Equal(cached.css, css) {
		cached.css, cached.style = css, r.compiler.compile(r.decoded(css))
		r.spend(len(css))
	}
	return cached.style
}

// decoded returns an attribute's value without character references, valid
// until the next call.
func (r *Reader) decoded(value []byte) []byte {
	if len(value) == 0 || bytes.IndexByte(value, '&') < 0 {
		return value
	}
	r.value = r.AppendText(r.value[:0], value)
	return r.value
}

// matchBrowser adds what browsers do to an element of their own accord.
func (r *Reader) matchBrowser(t *tag) {
	c := &r.compiler
	c.begin()
	switch string(t.name) {
	case "a":
		if t.has(1 << hrefAttribute) {
			c.setInk(r.root.link, true)
		}
	case "table":
		if r.root.quirks {
			c.set(ink, r.root.ink, 0, false)
		}
	case "small", "sub", "sup":
		c.fontSize([]byte("smaller"), false)
	case "mark", "button":
		c.setInk(rgb(0, 0, 0, 1), true)
		c.setPaper(color{span{225, 240}, 1}, true)
	case "bdo":
		c.traits |= overriding
	case "details", "dialog":
		c.mark(withheld, !t.has(1<<openAttribute))
	}
	r.addCompiled(fromBrowser)
}

func (r *Reader) matchAttributes(t *tag) {
	c := &r.compiler
	c.begin()
	c.mark(gone, t.has(1<<hiddenAttribute|1<<popoverAttribute))
	c.mark(rightToLeft, bytes.EqualFold(r.decoded(t.value(dirAttribute)), []byte("rtl")))
	if t.kind&(grid|cell) != 0 || t.is("body") || t.is("marquee") {
		c.mark(pictured, len(t.value(backgroundAttribute)) > 0)
		if k, ok := r.colorOf(t, bgcolorAttribute); ok {
			c.setPaper(k, true)
		}
	}
	if t.is("body") {
		if k, ok := r.colorOf(t, textAttribute); ok {
			c.setInk(k, true)
		}
	}
	if t.is("font") {
		if k, ok := r.colorOf(t, colorAttribute); ok {
			c.setInk(k, true)
		}
		if _, _, ok := cutNumber(t.value(sizeAttribute)); ok && t.value(sizeAttribute)[0] != '.' {
			c.fontSize([]byte("x-small"), true)
		}
	}
	r.addCompiled(fromAttribute)
}

func (r *Reader) addCompiled(from origin) {
	if s := r.compiler.end(); len(s.settings) > 0 || s.traits != 0 {
		r.matches = append(r.matches, match{s, from, true})
	}
}

func (r *Reader) colorOf(t *tag, a attribute) (k color, ok bool) {
	if !t.has(1 << a) {
		return k, false
	}
	r.compiler.value = mail.AppendLower(r.compiler.value[:0], trimSpace(r.decoded(t.value(a))))
	return attributeColor(r.compiler.value)
}

func (r *Reader) matchRules(t *tag) {
	s, start := &r.sheet, len(r.held)
	r.spellings = r.spellings[:0]
	r.hold(s.find(t.selector), nil)
	if t.has(1<<classAttribute | 1<<idAttribute) {
		r.holdWords(classMark, t.value(classAttribute))
		r.holdWords(idMark, t.value(idAttribute))
	}
	if s.attributes {
		for _, name := range t.names {
			r.hold(s.find(nameKey(attributeMark, name)), nil)
		}
	}
	own := r.held[start:]
	r.matchFiled(t, 0, nil, own)
	for i, id := range own {
		r.matchFiled(t, id, r.spellings[i], own)
	}
}

func (r *Reader) holdWords(mark byte, value []byte) {
	words := r.decoded(value)
	r.spend(len(words))
	for i := skipSpace(words, 0); i < len(words) && !r.lost; i = skipSpace(words, i) {
		start := i
		for i < len(words) && !isSpace(words[i]) {
			i++
		}
		// Only a value that is written plainly can match for certain.
		var spelling []byte
		if len(words) == len(value) && (mark == classMark || i-start == len(value)) {
			spelling = value[start:i]
		}
		r.hold(r.sheet.find(nameKey(mark, words[start:i])), spelling)
	}
}

func (r *Reader) hold(id nameID, spelling []byte) {
	if id != 0 {
		r.held, r.spellings = append(r.held, id), append(r.spellings, spelling)
		r.spend(len(r.spellings))
	}
}

// matchFiled adds the rules filed under one of an element's names.
func (r *Reader) matchFiled(t *tag, id nameID, spelling []byte, own []nameID) {
	s := &r.sheet
	for n := s.names[id].rules; n != 0 && !r.lost; n = s.rules[n-1].next {
		rule := &s.rules[n-1]
		r.spend(1 + len(rule.above) + len(rule.own)*len(own) + len(rule.previous)*len(r.previous))
		if s.mayMatch(rule, own, r.previous) && r.classHolds(t, rule.fragment) {
			r.matches = append(r.matches, match{rule.style, fromRule, rule.exact && bytes.Equal(rule.spelling, spelling)})
			r.spend(4 * (1 + len(rule.settings)))
		}
	}
}

func (r *Reader) classHolds(t *tag, fragment []byte) bool {
	if len(fragment) == 0 {
		return true
	}
	r.spend(len(t.value(classAttribute)) * (1 + len(fragment)/8))
	return r.lost || containsFold(r.decoded(t.value(classAttribute)), fragment)
}
