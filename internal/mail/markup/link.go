package markup

import "bytes"

// maxLinks bounds the links of one page.
const maxLinks = 1 << 15

// addLinks lists the addresses in a tag. An anchor's is doubtful until
// something sure is shown in it.
func (r *Reader) addLinks(t *tag, shown bool) {
	const some = 1<<hrefAttribute | 1<<srcAttribute | 1<<actionAttribute | 1<<backgroundAttribute |
		1<<valueAttribute | 1<<placeholderAttribute
	if !t.has(some) {
		return
	}
	p := &r.page
	if t.is("input") && !bytes.EqualFold(t.value(typeAttribute), []byte("hidden")) {
		r.writeApart(r.decoded(t.value(valueAttribute)))
		r.writeApart(r.decoded(t.value(placeholderAttribute)))
	}
	if len(p.Links) >= maxLinks {
		p.Excess = true
		return
	}
	image := t.is("img") || t.is("image") || t.is("input")
	add := func(a attribute, used bool) {
		if t.has(1 << a) {
			p.Links = append(p.Links, Link{Target: t.value(a), Alt: t.value(altAttribute), Image: image, Doubtful: !shown || !used})
		}
	}
	add(srcAttribute, image)
	add(actionAttribute, t.is("form"))
	add(backgroundAttribute, t.kind&(grid|cell|root) != 0)
	add(hrefAttribute, t.is("area"))
	switch {
	case image && shown && r.anchor > 0:
		p.Links[r.anchor-1].Doubtful = false
	case t.is("a") && t.has(1<<hrefAttribute) && !r.aside:
		r.anchor = len(p.Links)
	}
}

func (w *writer) endAnchor() { w.anchor = 0 }
