package tokenize

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/markup"
)

// maxHeld bounds the bytes of text that wait for the end of a message.
const maxHeld = 8 << 20

// A layout works out which of a message's parts a mail reader shows. It holds
// their text meanwhile, since a later part may take an earlier one's place.
type layout struct {
	text     []byte
	passages []passage
	open     []container
	ids      []byte // the Content-IDs that the open containers name
	param    []byte
}

// A passage is a stretch of layout.text.
type passage struct {
	start, end                int
	links, attached, doubtful bool
}

// A turn says when a passage is read.
type turn uint8

const (
	mainText turn = iota
	attachedText
	linkTargets
	doubtfulText
)

func (p passage) turn() turn {
	switch {
	case p.doubtful:
		return doubtfulText
	case p.links:
		return linkTargets
	case p.attached:
		return attachedText
	}
	return mainText
}

// A container is a multipart of which readers show only one child.
type container struct {
	depth    int
	related  bool // multipart/related; otherwise multipart/alternative
	children int

	// Of multipart/related.
	id    int  // where the Content-ID of its root starts in layout.ids
	aside bool // the current child is not the root

	// Of multipart/alternative.
	shown, shownEnd int  // the passages of the child that is to be shown
	current         int  // the first passage of the current child
	plain, html     bool // the current child has such text
	afterHTML       bool // an earlier one has HTML
	spare           bool // the current child leaves the one before it shown
}

func (l *layout) reset() {
	l.text, l.passages, l.open, l.ids = l.text[:0], l.passages[:0], l.open[:0], l.ids[:0]
}

func (l *layout) add(p passage, text []byte) {
	if len(text) > 0 {
		p.start, p.end = len(l.text), len(l.text)+len(text)
		l.text, l.passages = append(l.text, text...), append(l.passages, p)
	}
}

// enter takes note of the next part, and reports whether it is already known
// to be doubtful.
func (l *layout) enter(p *mail.Part) (doubtful bool) {
	if !p.Continued {
		l.closeFrom(p.Depth)
		if n := len(l.open) - 1; n >= 0 && l.open[n].depth == p.Depth-1 {
			l.nextChild(&l.open[n], p)
		}
	}
	doubtful = p.Doubtful
	for i := len(l.open) - 1; i >= 0; i-- {
		c := &l.open[i]
		doubtful = doubtful || c.aside
		if !p.Attached && !c.aside {
			c.plain = c.plain || p.Format == mail.Plain
			c.html = c.html || p.Format == mail.HTML && !p.Continued
		}
	}
	if related := string(p.Type) == "multipart/related"; !p.Continued && (related || string(p.Type) == "multipart/alternative") {
		n := len(l.passages)
		l.open = append(l.open, container{depth: p.Depth, related: related, id: len(l.ids), shown: n, shownEnd: n, current: n})
		l.param = p.Param(l.param, "start")
		l.ids = append(l.ids, bytes.Trim(l.param, "<> ")...)
	}
	return doubtful
}

func (l *layout) nextChild(c *container, p *mail.Part) {
	switch root := l.ids[c.id:]; {
	case !c.related:
		l.choose(c)
	case len(root) > 0:
		c.aside = !bytes.Equal(root, bytes.Trim(p.Header.Get("content-id"), "<> "))
	default:
		c.aside = c.children > 0
	}
	c.children++
}

// choose decides between the alternative that has just ended and the one that
// was to be shown. Readers show the last that they can, except that some prefer
// HTML wherever it stands. So of plain text after HTML, neither is sure.
func (l *layout) choose(c *container) {
	end := len(l.passages)
	switch {
	case c.spare:
		c.shownEnd = end
	case c.html || c.plain && !c.afterHTML:
		l.doubt(c.shown, c.shownEnd)
		c.shown, c.shownEnd = c.current, end
	case c.plain:
		l.doubt(c.shown, end)
	case c.children > 1 || c.shownEnd > c.shown:
		l.doubt(c.current, end)
	default: // the first, which is shown for want of a better
		c.shownEnd = end
	}
	c.afterHTML = c.afterHTML || c.html
	c.current, c.plain, c.html, c.spare = end, false, false, false
}

func (l *layout) doubt(from, to int) {
	for i := from; i < to; i++ {
		l.passages[i].doubtful = true
	}
}

// closeFrom ends the containers at a depth and deeper.
func (l *layout) closeFrom(depth int) {
	for n := len(l.open) - 1; n >= 0 && l.open[n].depth >= depth; n-- {
		if !l.open[n].related {
			l.choose(&l.open[n])
		}
		l.open, l.ids = l.open[:n], l.ids[:l.open[n].id]
	}
}

// spareOthers keeps the current alternative from displacing plain text.
func (l *layout) spareOthers() {
	for i := range l.open {
		l.open[i].spare = !l.open[i].afterHTML
	}
}

// maxCaption is the most words that a page of pictures has, as in "View in
// browser" and "Unsubscribe".
const maxCaption = 8

// isOnlyPictures reports whether a page shows a picture and has next to no text,
// seen or unseen. Then a plain alternative is all that can be read of it.
func isOnlyPictures(page markup.Page) bool {
	words := 0
	for _, text := range [...][]byte{page.Text, page.Doubtful} {
		for word := range bytes.FieldsSeq(text) {
			words += 1 + len(word)/16 // some scripts have no spaces
			if words > maxCaption {
				return false
			}
		}
	}
	for _, link := range page.Links {
		if link.Image && !link.Doubtful {
			return true
		}
	}
	return false
}
