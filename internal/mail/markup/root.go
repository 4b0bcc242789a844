package markup

import "github.com/chaff/chaff/internal/mail"

// rootDepth is how many elements are always open: the page, html and body.
const rootDepth = 3

// rootElements gathers the tags of html and body. A page may have any number
// of them anywhere, and each adds the attributes that are not yet there.
type rootElements struct {
	html, body tag
	link       color // of links
	ink        span  // of the body, which tables go back to in quirks mode
	quirks     bool  // the page has no document type
	inert      bool  // an element has come in which a style element may do nothing
}

func (e *rootElements) reset(page []byte, known *lexicon) {
	e.html.scan(htmlTag, known)
	e.body.scan(bodyTag, known)
	e.quirks, e.inert = !mail.HasPrefixFold(page[skipSpace(page, 0):], "<!doctype"), false
}

var htmlTag, bodyTag = []byte("html>"), []byte("body>")

func (r *Reader) addRoot(t *tag) {
	to := &r.root.body
	if t.is("html") {
		to = &r.root.html
	}
	if r.last {
		return
	}
	const bearing = presentational | 1<<styleAttribute | 1<<classAttribute | 1<<idAttribute | 1<<linkAttribute
	if t.has(bearing&^to.present) || r.sheet.attributes && len(t.names) > 0 {
		r.revise()
		if r.root.inert { // so it may not count
			r.doubtAll()
		}
	}
	for a, value := range t.values {
		if !to.has(1 << a) {
			to.values[a] = value
		}
	}
	to.present |= t.present
	to.names = append(to.names, t.names[:min(len(t.names), 4*maxAttributes-len(to.names))]...)
}

// begin opens html and body, when the first thing to be shown has come.
func (r *Reader) begin() {
	if len(r.open) == 0 {
		r.openRoot()
	}
}

func (r *Reader) openRoot() {
	r.open = append(r.open, element{look: plainLook, sure: true, backdrop: plainLook.values[paper], kind: barrier})
	r.push(&r.root.html)
	tiny := r.top().look.values[fontSize].low < minRoot
	r.push(&r.root.body)
	r.root.ink, r.root.link = r.top().look.values[ink], rgb(0, 0, 238, 1)
	if k, ok := r.colorOf(&r.root.body, linkAttribute); ok {
		r.root.link = k
	}
	r.lost = r.lost || tiny || r.sheet.unknown
	if r.sheet.excess {
		r.exceed()
	}
}
