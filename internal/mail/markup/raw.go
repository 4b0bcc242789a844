package markup

import "bytes"

// startRaw reads an element whose content is not markup, up to its end tag.
func (r *Reader) startRaw(t *tag, rest []byte) []byte {
	if r.foreigners > 0 { // where it is markup after all, unless SVG has lapsed into HTML
		if t.is("style") {
			var css []byte
			if r.work <= maxWork { // since each may search to the end of the page
				css, _ = cutElement(rest, t.name)
			}
			r.addSheet(css, false)
			if !t.closed && bytes.ContainsAny(css, "&<") {
				r.doubtAll()
			}
		}
		r.lost = r.lost || t.is("script") || t.kind&block != 0
		return rest
	}
	content, after := rest, []byte(nil)
	if !t.is("plaintext") {
		content, after = cutElement(rest, t.name)
	}
	code := t.is("style") || t.is("script")
	if t.is("style") {
		r.addSheet(content, r.isPlainSheet(t))
	}
	// A script in a comment in a script takes the first end tag for its own.
	r.lost = r.lost || t.is("script") && contains(content, "<!--") && containsFold(content, []byte("<script"))
	switch {
	case code && after != nil && !r.isDisplayed(t):
	case t.kind&block == 0:
		r.startUnseen(t)
		r.skim(content)
	default:
		r.literal(t, content)
	}
	return after
}

// literal reads an element whose content is shown as it is written.
func (r *Reader) literal(t *tag, content []byte) {
	r.begin()
	depth := 0
	if !r.lost {
		r.prepare(t)
		depth = len(r.open)
		r.push(t)
	}
	r.separate(block, !r.lost)
	r.text(content)
	if depth > 0 {
		r.closeFrom(depth)
	}
}

// isDisplayed reports whether a style may show the code in an element.
func (r *Reader) isDisplayed(t *tag) bool {
	if r.lost || len(r.open) == 0 {
		return false
	}
	own := r.push(t)
	r.drop(len(r.open) - 1)
	return own&displayed != 0
}

// isPlainSheet reports whether browsers are sure to use a style element.
func (r *Reader) isPlainSheet(t *tag) bool {
	var known int
	if bytes.EqualFold(t.value(typeAttribute), []byte("text/css")) {
		known++
	}
	if media := t.value(mediaAttribute); string(media) == "all" || string(media) == "screen" {
		known++
	}
	return len(t.names) == known && !r.root.inert
}

func (r *Reader) addSheet(css []byte, certain bool) {
	r.spend(len(css))
	if r.last {
		return
	}
	rules := len(r.sheet.rules)
	if r.work > maxWork {
		r.sheet.excess = true
	}
	r.sheet.add(&r.compiler, css, scope{certain: certain})
	if len(r.sheet.rules) > rules || r.sheet.unknown || r.sheet.excess {
		r.revise()
	}
}
