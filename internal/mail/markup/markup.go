// Package markup reads HTML, and parts its text into what a person is sure to
// see and what may be unseen. Words are joined across comments, inline tags and
// entities.
//
// It is not a browser, and need not be one: text is sure only if no style that
// might apply to it could hide it, and all other text is doubtful, not dropped.
// So it asks what may match and what a value may be, never which rule wins.
//
// It has its own tag scanner because a filter cannot afford the ways in which
// general lexers lose text that browsers show, such as all that follows "<!-->"
// or an unclosed <svg>.
package markup

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail"
)

// maxWork bounds the steps that are spent on the elements and styles of all the
// pages between two calls of Reset. A step is about one element or name looked
// at, or one byte of CSS. Past it text is only gathered, and is doubtful.
const maxWork = 8 << 20

// tagWork is the steps that any start tag counts for.
const tagWork = 16

// A Page is what Read found. All of it is valid until the next Read.
type Page struct {
	Text     []byte // that a person is sure to see, in order
	Doubtful []byte // the rest, and the whole of any word that has a piece in it
	Links    []Link
	Hidden   bool // a style hides some text, or may
	Excess   bool // the page went past a limit
}

// A Link is an address that a page refers to.
type Link struct {
	Target   []byte // as written: see Reader.AppendText
	Alt      []byte // of an image, as written
	Image    bool
	Doubtful bool // nothing that is sure to be seen refers to it
}

// A Reader reads HTML. The zero value is ready, and can be reused by one
// goroutine at a time.
type Reader struct {
	writer
	work int
	lost bool // elements are no longer followed, so all further text is doubtful
	late bool // something has come that bears on the text before it
	last bool // this reading has all of the page's styles from its start

	tag, other tag
	lexicon    lexicon
	foreigners int // SVG and MathML elements that have not ended

	root           rootElements
	open           []element
	waiting, moved []element // formatting elements to be opened again
	held           []nameID  // the names of the open elements
	previous       []nameID  // those of the element that was closed last

	sheet     stylesheet
	compiler  compiler
	styles    styleCache
	matches   []match
	spellings [][]byte
	entities  map[string]string
	value     []byte
}

// Reset gives the reader its budget of work for another message.
func (r *Reader) Reset() { r.work = 0 }

// Read reads a page. If a style stands after text that it may hide, that takes
// two readings, of which the first only collects the styles from there on.
func (r *Reader) Read(html []byte) Page {
	r.sheet.reset()
	r.compiler.reset()
	r.root.reset(html, &r.lexicon)
	clear(r.styles[:])
	r.page.Excess, r.late, r.last = false, false, false
	r.readOnce(html)
	if r.late {
		r.last = true
		r.readOnce(html)
	}
	r.endAnchor()
	r.writeApart(r.compiler.generated)
	return r.page
}

func (r *Reader) readOnce(html []byte) {
	r.clearPage()
	r.open, r.waiting, r.held, r.previous = r.open[:0], r.waiting[:0], r.held[:0], r.previous[:0]
	for i := range r.sheet.names {
		r.sheet.names[i].open = 0
	}
	r.lost, r.foreigners = false, 0
	r.spend(0)
	r.read(html, r.start)
}

func (r *Reader) spend(steps int) {
	r.work += steps
	if r.work > maxWork {
		r.exceed()
	}
}

func (r *Reader) exceed() { r.lost, r.page.Excess = true, true }

// revise notes something that bears on the whole page, wherever it stands.
func (r *Reader) revise() {
	if len(r.open) > 0 && !r.last {
		r.late, r.lost = true, true
	}
}

// read reads html, and hands each start tag to start, which returns where to go on.
func (r *Reader) read(html []byte, start func(t *tag, rest []byte) []byte) {
	for len(html) > 0 {
		switch {
		case html[0] != '<':
			if i := skipSpace(html, 0); i < len(html) && html[i] == '<' && r.atBreak() { // as between most tags
				html = html[i:]
				continue
			}
			text, _ := cutByte(html, '<')
			r.text(text)
			html = html[len(text):]
		case len(html) > 1 && isLetter(html[1]):
			html = start(&r.tag, r.tag.scan(html[1:], &r.lexicon))
		case len(html) > 2 && html[1] == '/' && isLetter(html[2]):
			html = r.tag.scan(html[2:], &r.lexicon)
			r.end(&r.tag)
		case bytes.HasPrefix(html, []byte("<!--")):
			rest := skipComment(html)
			r.comment(html[len("<!--") : len(html)-len(rest)])
			html = rest
		case r.foreigners > 0 && bytes.HasPrefix(html, []byte("<![CDATA[")):
			r.lost, html = true, html[len("<![CDATA["):]
		case len(html) > 1 && (html[1] == '!' || html[1] == '?' || html[1] == '/'):
			_, html = cutByte(html, '>')
		default:
			r.text(html[:1])
			html = html[1:]
		}
	}
}

// comment reads a conditional comment, whose content Outlook shows.
func (r *Reader) comment(text []byte) {
	if mail.HasPrefixFold(text, "[if") && !r.aside {
		_, text = cutByte(text, '>')
		r.skim(text)
	}
}

// skim reads markup that browsers do not take for markup. Its text is doubtful,
// and it does nothing to the page around it.
func (r *Reader) skim(html []byte) {
	if r.late && !r.last {
		return
	}
	lost, aside := r.lost, r.beginAside()
	r.lost = true
	r.read(html, func(t *tag, rest []byte) []byte {
		if t.is("style") || t.is("script") || t.is("xml") {
			_, rest = cutElement(rest, t.name)
		}
		r.startUnseen(t)
		return rest
	})
	r.lost = lost
	r.endAside(aside)
}

func (r *Reader) text(text []byte) {
	if r.late && !r.last {
		return
	}
	blank := skipSpace(text, 0) == len(text)
	if blank && r.atBreak() {
		return
	}
	if !r.aside {
		r.begin()
	}
	if !r.lost && !blank {
		r.reopen()
	}
	start := len(r.page.Text)
	r.page.Text = r.AppendText(r.page.Text, text)
	r.place(start)
}

// place decides what the text at the cursor is, which has been put in the sure
// text from start on.
func (r *Reader) place(start int) {
	if r.lost {
		r.doubt(start)
		return
	}
	e := r.container()
	r.direct(start, e.look.reversed())
	switch {
	case e.sure:
		r.confirm(start)
	case isBlank(r.page.Text[start:]):
		if !e.look.takesRoom() {
			r.doubt(start)
		} else {
			r.confirm(start)
		}
	default:
		r.page.Hidden = r.page.Hidden || e.look.traits&withheld == 0
		r.doubt(start)
	}
}

// start opens an element and returns the HTML that follows its tag or, for an
// element whose content is not markup, its content.
func (r *Reader) start(t *tag, rest []byte) []byte {
	r.spend(tagWork)
	r.lost = r.lost || t.broken
	r.root.inert = r.root.inert || t.kind&fallback != 0 && t.kind&special != 0
	switch {
	case t.kind&root != 0:
		r.addRoot(t)
		r.addLinks(t, !r.lost)
		return rest
	case t.kind&raw != 0:
		return r.startRaw(t, rest)
	case t.kind&foreign != 0 && t.closed:
		return rest
	case t.kind&foreign != 0:
		r.foreigners++
	case t.is("link") && containsFold(r.decoded(t.value(relAttribute)), []byte("stylesheet")) && isEmbedded(r.decoded(t.value(hrefAttribute))):
		r.doubtAll()
	}
	if t.kind == void && len(r.open) == 0 { // in the head
		r.startUnseen(t)
		return rest
	}
	r.begin()
	if r.lost || !r.prepare(t) {
		r.startUnseen(t)
		return rest
	}
	own := r.push(t)
	e := r.top()
	if own&floating != 0 && own&(gone|flat) == 0 && own&(painted|pictured) != 0 && r.open[len(r.open)-2].look.traits&gone == 0 {
		r.doubtAll() // it may blot out any other text
	}
	r.separate(t.kind, e.look.traits&(gone|withheld) == 0)
	r.addLinks(t, e.look.traits&unseen == 0 && e.look.values[opacity].low*255 >= minContrast)
	if t.kind&void != 0 {
		r.drop(len(r.open) - 1)
	}
	return rest
}

// startUnseen takes what there is to take from a tag whose look is not known.
func (r *Reader) startUnseen(t *tag) {
	r.separate(t.kind, !r.lost)
	r.addLinks(t, false)
}

// doubtAll makes all of the page's text doubtful.
func (r *Reader) doubtAll() {
	r.sheet.unknown, r.lost = true, true
	r.late = r.late || len(r.open) > 0
}

func (r *Reader) end(t *tag) {
	if t.kind&foreign != 0 {
		r.foreigners = max(0, r.foreigners-1)
	}
	if t.is("a") && !r.aside {
		r.endAnchor()
	}
	if r.lost || len(r.open) == 0 {
		r.separate(t.kind, false)
		return
	}
	r.separate(t.kind, r.top().look.traits&(gone|withheld) == 0)
	if t.kind&(void|root|raw) == 0 {
		r.closeElement(t)
	}
}
