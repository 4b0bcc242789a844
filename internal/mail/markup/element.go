package markup

// An elementKind is a set of facts about an element.
type elementKind uint32

const (
	block   elementKind = 1 << iota // words do not run across its edges
	void                            // has no content
	unseen                          // its content is not shown
	literal                         // its content is shown as it is written
	framed                          // no markup in it reaches past its end tag

	// Families, by which a start tag closes elements that are open.
	paragraph
	heading
	list
	item
	definition
	control // cannot hold another of its family
	table
	rows
	row
	cell

	grid = table | rows | row // holds cells, and no text of its own
)

func kindOf(name []byte) elementKind {
	switch string(name) {
	case "p":
		return block | paragraph
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return block | heading
	case "ul", "ol", "dl", "dir", "menu":
		return block | list
	case "li":
		return block | item
	case "dt", "dd":
		return block | definition
	case "a", "nobr":
		return control
	case "button", "option", "select":
		return block | control
	case "table":
		return block | table
	case "tbody", "thead", "tfoot":
		return block | rows
	case "tr":
		return block | row
	case "td", "th", "caption":
		return block | cell
	case "div", "blockquote", "pre", "center", "address", "form", "fieldset", "section", "article", "aside", "header",
		"footer", "nav", "main", "figure", "figcaption", "details", "summary", "body", "marquee", "hgroup", "listing":
		return block
	case "br", "hr", "img", "input":
		return block | void
	case "meta", "link", "base", "area", "col", "embed", "source", "track", "param", "wbr", "basefont", "bgsound",
		"frame", "image", "keygen",
		"head", "colgroup": // text ends these two
		return void
	case "style", "script", "title", "template":
		return unseen
	case "textarea", "xmp", "plaintext":
		return block | literal
	case "iframe", "noembed", "noframes":
		return framed
	}
	return 0
}

// An element is one that is open.
type element struct {
	name  uint64 // see pack
	kind  elementKind
	outer look
}

// pack turns the last eight bytes of a name into a number.
func pack(name []byte) (packed uint64) {
	for _, c := range name {
		packed = packed<<8 | uint64(c)
	}
	return packed
}

// innermost returns the index of the innermost open element of some families,
// or -1 if there is none inside all those of the families in scope.
func (r *Reader) innermost(families, scope elementKind) int {
	for i := len(r.open) - 1; i >= 0; i-- {
		if kind := r.open[i].kind; kind&families != 0 {
			return i
		} else if kind&scope != 0 {
			break
		}
	}
	return -1
}

// closeFrom closes the element at index i and those inside it, unless i is -1.
func (r *Reader) closeFrom(i int) {
	if i >= 0 {
		r.look, r.open = r.open[i].outer, r.open[:i]
	}
}

// closeImplied closes the elements whose end tags HTML lets authors leave out
// before this one: a paragraph before a block, a cell before a cell, and so on.
func (r *Reader) closeImplied(name []byte, kind elementKind) {
	if kind&control != 0 && !r.look.visible() {
		// A block inside the old one stays open, and goes on hiding if it did.
		if i := r.innermost(control, cell|table); i == r.innermost(control, block) || !r.open[i+1].outer.visible() {
			r.closeFrom(i)
		}
	}
	if kind&block == 0 || string(name) == "br" || string(name) == "img" {
		return
	}
	r.closeFrom(r.innermost(paragraph, cell|table))
	switch {
	case kind&heading != 0:
		if i := len(r.open) - 1; i >= 0 && r.open[i].kind&heading != 0 {
			r.closeFrom(i)
		}
	case kind&(item|definition) != 0:
		r.closeFrom(r.innermost(kind&^block, list|cell|table))
	case kind&table != 0 && !r.look.visible():
		r.closeFrom(r.innermost(table, cell))
	case kind&cell != 0:
		r.closeFrom(r.innermost(cell, grid))
	case kind&row != 0:
		r.closeFrom(r.innermost(cell, grid))
		r.closeFrom(r.innermost(row, table))
	case kind&rows != 0:
		r.closeFrom(r.innermost(cell, grid))
		r.closeFrom(r.innermost(row, table))
		r.closeFrom(r.innermost(rows, table))
	}
}

// contentLook returns what text or an element at the cursor inherits. What
// lies between a table's cells is shown before the table, which cannot hide it.
func (r *Reader) contentLook() look {
	if r.look.visible() {
		return r.look
	}
	for i := len(r.open) - 1; i >= 0 && r.open[i].kind&grid != 0; i-- {
		if r.open[i].kind&table != 0 {
			return r.open[i].outer
		}
	}
	return r.look
}
