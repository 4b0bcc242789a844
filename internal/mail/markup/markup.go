// Package markup reads HTML as a person sees it: the visible text, with words
// joined across comments, inline tags and entities.
//
// It has its own tag scanner because a filter cannot afford the ways in which
// general lexers lose text that browsers show, such as all that follows "<!-->"
// or an unclosed <svg>. Where it cannot tell whether text is visible, it is.
package markup

import (
	"bytes"
	"slices"

	"github.com/chaff/chaff/internal/mail"
)

// maxOpen bounds the stack of open elements. When it overflows it is emptied,
// which makes all text visible.
const maxOpen = 256

// maxAttributes bounds the attributes that are read from one tag.
const maxAttributes = 64

// An Attribute is one attribute of a tag, with its name in lower case.
type Attribute struct {
	Name, Value []byte
}

// A Page is what Read found.
type Page struct {
	Text   []byte // the visible text, valid until the next Read
	Hidden bool   // there were words that a person would not see
}

// A Reader reads HTML. The zero value is ready, and can be reused by one
// goroutine at a time.
type Reader struct {
	page     Page
	open     []element
	look     look // of text at the cursor
	sheet    stylesheet
	entities map[string]string
	unclosed bool // an unseen or framed element had no end tag

	names      []byte // the current tag's name and its attributes' names
	attributes []Attribute
}

// Read returns the text of html and calls tag with the attributes of each
// visible start tag, which are valid only during the call.
func (r *Reader) Read(html []byte, tag func([]Attribute)) Page {
	r.page = Page{Text: r.page.Text[:0]}
	r.open, r.look = r.open[:0], look{color: unknown, background: white}
	r.sheet.reset(len(html))
	r.unclosed = false
	r.read(html, tag)
	return r.page
}

func (r *Reader) read(html []byte, tag func([]Attribute)) {
	for len(html) > 0 {
		if html[0] != '<' {
			text, _ := cutByte(html, '<')
			r.text(text)
			html = html[len(text):]
			continue
		}
		switch {
		case len(html) > 1 && isLetter(html[1]):
			var name []byte
			name, html = r.scanTag(html[1:])
			html = r.start(name, html, tag)
		case len(html) > 2 && html[1] == '/' && isLetter(html[2]):
			var name []byte
			name, html = r.scanTag(html[2:])
			r.end(name)
		case bytes.HasPrefix(html, []byte("<!--")):
			html = skipComment(html)
		case len(html) > 1 && (html[1] == '!' || html[1] == '?' || html[1] == '/'):
			_, html, _ = bytes.Cut(html, []byte(">"))
		default:
			r.text(html[:1])
			html = html[1:]
		}
	}
}

func (r *Reader) text(text []byte) {
	switch {
	case r.look.visible():
		r.page.Text = r.AppendText(r.page.Text, text)
	case len(bytes.TrimSpace(text)) == 0:
	case r.contentLook().visible():
		r.page.Text = append(r.AppendText(r.page.Text, text), '\n')
	default:
		r.page.Hidden = true
	}
}

// start opens an element and returns the HTML that follows its tag or, for an
// element whose content is not ordinary HTML, its content.
func (r *Reader) start(name, rest []byte, tag func([]Attribute)) []byte {
	kind := kindOf(name)
	r.closeImplied(name, kind)
	inner, inTable := r.look, kind&(rows|row|cell) != 0
	if !inTable {
		inner = r.contentLook()
	}
	r.restyle(&inner, name, kind)
	if inTable && !inner.visible() && r.look.visible() && r.innermost(table, 0) < 0 {
		inner = r.look // browsers ignore the tag
	}
	if !inner.gone {
		tag(r.attributes)
		r.separate(kind)
	}
	if kind&unseen != 0 && !r.unclosed {
		content, after, closed := cutElement(rest, name)
		if !closed {
			r.unclosed = true // or each further one would search to the end again
			return rest
		}
		if string(name) == "style" {
			r.sheet.add(content)
		}
		return after
	}
	if kind&void != 0 {
		return rest
	}
	if len(r.open) == maxOpen {
		r.open, inner = r.open[:0], doubtful
	}
	r.open, r.look = append(r.open, element{pack(name), kind, r.look}), inner
	if kind&(literal|framed) == 0 {
		return rest
	}
	content, after, closed := []byte(nil), []byte(nil), false
	if kind&literal != 0 || !r.unclosed {
		content, after, closed = cutElement(rest, name)
	}
	switch {
	case kind&literal != 0 && closed:
		r.text(content)
	case kind&literal != 0:
		r.text(rest)
	case closed:
		r.read(content, tag) // which has no end tag of this name, so the depth is bounded
		r.unclosed = false
	default:
		r.unclosed = true
		return rest
	}
	return after
}

func (r *Reader) end(name []byte) {
	kind := kindOf(name)
	if !r.look.gone {
		r.separate(kind)
	}
	packed := pack(name)
	for i := len(r.open) - 1; i >= 0; i-- {
		if r.open[i].name != packed && r.open[i].kind&kind&heading == 0 {
			continue
		}
		// Browsers ignore an end tag that reaches out of a table's cell, so the
		// cell's background may go on.
		stray := kind&(grid|cell) == 0 && slices.ContainsFunc(r.open[i:], func(e element) bool { return e.kind&cell != 0 })
		r.closeFrom(i)
		if stray {
			r.look.background = unknown
		}
		return
	}
}

func (r *Reader) separate(kind elementKind) {
	if text := r.page.Text; kind&block != 0 && len(text) > 0 && text[len(text)-1] != '\n' {
		r.page.Text = append(text, '\n')
	}
}

// cutElement splits html at the end tag of the named element.
func cutElement(html, name []byte) (content, rest []byte, closed bool) {
	for at := 0; ; {
		i := bytes.Index(html[at:], []byte("</"))
		if i < 0 {
			return nil, nil, false
		}
		at += i + 2
		if mail.HasPrefixFold(html[at:], string(name)) {
			return html[:at-2], html[at-2:], true
		}
	}
}
