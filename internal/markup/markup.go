// Package markup reads HTML as a person sees it: the visible text, with words
// joined across comments, inline tags and entities.
//
// It has its own tag scanner because a filter cannot afford the ways in which
// general lexers lose text that browsers show, such as all that follows "<!-->"
// or an unclosed <svg>. Where it cannot tell whether text is visible, it is.
package markup

import (
	"bytes"

	"github.com/chaff/chaff/internal/mime"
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
	unclosed bool // an unseen element had no end tag

	names      []byte // the current tag's name and its attributes' names
	attributes []Attribute
}

type element struct {
	name  uint64 // see pack
	outer look
}

// Read returns the text of html and calls tag with the attributes of each
// visible start tag, which are valid only during the call.
func (r *Reader) Read(html []byte, tag func([]Attribute)) Page {
	r.page = Page{Text: r.page.Text[:0]}
	r.open, r.look = r.open[:0], look{color: unknown, background: white}
	r.sheet.reset()
	r.unclosed = false
	for len(html) > 0 {
		if html[0] != '<' {
			i := bytes.IndexByte(html, '<')
			if i < 0 {
				i = len(html)
			}
			r.text(html[:i])
			html = html[i:]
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
	return r.page
}

func (r *Reader) text(text []byte) {
	if r.look.visible() {
		r.page.Text = r.AppendText(r.page.Text, text)
	} else if !r.page.Hidden && len(bytes.TrimSpace(text)) > 0 {
		r.page.Hidden = true
	}
}

// start opens an element and returns the HTML that follows its tag or, for an
// element whose content is not shown, its content.
func (r *Reader) start(name, rest []byte, tag func([]Attribute)) []byte {
	kind := kindOf(name)
	r.closeImplied(name, kind)
	inner := r.look
	r.restyle(&inner, name)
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
		r.open, inner = r.open[:0], look{color: unknown, background: unknown}
	}
	r.open, r.look = append(r.open, element{pack(name), r.look}), inner
	return rest
}

func (r *Reader) end(name []byte) {
	if kind := kindOf(name); !r.look.gone {
		r.separate(kind)
	}
	packed := pack(name)
	for i := len(r.open) - 1; i >= 0; i-- {
		if r.open[i].name == packed {
			r.closeFrom(i)
			return
		}
	}
}

func (r *Reader) separate(kind elementKind) {
	if text := r.page.Text; kind&block != 0 && len(text) > 0 && text[len(text)-1] != '\n' {
		r.page.Text = append(text, '\n')
	}
}

func (r *Reader) closeFrom(i int) {
	r.look, r.open = r.open[i].outer, r.open[:i]
}

// closeImplied closes the element whose end tag HTML lets authors leave out
// before this one: a paragraph before a block, a cell before a cell, and so on.
func (r *Reader) closeImplied(name []byte, kind elementKind) {
	if kind&block == 0 || string(name) == "br" || string(name) == "img" {
		return
	}
	for i := len(r.open) - 1; i >= 0; i-- {
		var closes bool
		switch r.open[i].name {
		case 'p':
			closes = true
		case 'l'<<8 | 'i':
			closes = string(name) == "li"
		case 't'<<8 | 'd', 't'<<8 | 'h':
			closes = string(name) == "td" || string(name) == "th" || string(name) == "tr"
		case 't'<<8 | 'r':
			closes = string(name) == "tr"
		case 'a', 'b', 'i', 'u', 'f'<<24 | 'o'<<16 | 'n'<<8 | 't', 's'<<24 | 'p'<<16 | 'a'<<8 | 'n':
			continue
		}
		if !closes {
			return
		}
		r.closeFrom(i)
	}
}

// pack turns the last eight bytes of a name into a number.
func pack(name []byte) (packed uint64) {
	for _, c := range name {
		packed = packed<<8 | uint64(c)
	}
	return packed
}

type elementKind uint8

const (
	block  elementKind = 1 << iota // words do not run across its edges
	void                           // has no content
	unseen                         // its content is not shown
)

func kindOf(name []byte) elementKind {
	switch string(name) {
	case "p", "div", "td", "th", "tr", "table", "tbody", "thead", "tfoot", "caption", "li", "ul", "ol", "dl", "dt", "dd",
		"h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "center", "address", "form", "fieldset", "option",
		"select", "textarea", "button", "section", "article", "aside", "header", "footer", "nav", "main", "figure",
		"figcaption", "details", "summary", "body", "marquee":
		return block
	case "br", "hr", "img", "input":
		return block | void
	case "meta", "link", "base", "area", "col", "embed", "source", "track", "param", "wbr":
		return void
	case "style", "script", "title", "template":
		return unseen
	}
	return 0
}

// cutElement splits html at the end tag of the named element.
func cutElement(html, name []byte) (content, rest []byte, closed bool) {
	for at := 0; ; {
		i := bytes.Index(html[at:], []byte("</"))
		if i < 0 {
			return nil, nil, false
		}
		at += i + 2
		if mime.HasPrefixFold(html[at:], string(name)) {
			return html[:at-2], html[at-2:], true
		}
	}
}
