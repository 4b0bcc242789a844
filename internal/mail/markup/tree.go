package markup

import "slices"

// This file keeps the stack of open elements, as the HTML standard's tree
// construction does. An element that is closed too early or too late would
// give its look to the wrong text.

// maxOpen is the depth at which browsers stop nesting elements.
const maxOpen = 500

// An element is one that is open.
type element struct {
	source   []byte // the page from its name on, for when it is opened again
	key      uint64 // of its name
	kind     elementKind
	look     look
	sure     bool // look.legible()
	backdrop span // the paper of the nearest block, itself included

	held    int32 // where its names start in Reader.held
	waiting int32 // how many of Reader.waiting are not to be opened inside it
}

func (r *Reader) top() *element { return &r.open[len(r.open)-1] }

// container returns the element in which text or an element at the cursor is
// shown. What lies between a table's cells is shown before the table.
func (r *Reader) container() *element {
	i := len(r.open) - 1
	for r.open[i].kind&(rows|row) != 0 {
		i--
	}
	if r.open[i].kind&table != 0 {
		i--
	}
	return &r.open[i]
}

// push opens the element of a tag.
func (r *Reader) push(t *tag) (own traits) {
	outer, waiting := r.top(), r.top().waiting
	if t.kind&(rows|row|cell) == 0 {
		outer = r.container()
	}
	if t.kind&barrier != 0 {
		waiting = int32(len(r.waiting))
	}
	r.open = append(r.open, *outer)
	e := r.top()
	e.source, e.key, e.kind, e.held, e.waiting = t.source, t.key, t.kind, int32(len(r.held)), waiting
	// An inline element's background does not lie behind a block.
	if t.kind&special != 0 && e.backdrop != e.look.values[paper] {
		e.look.values[paper] = e.look.values[paper].union(e.backdrop)
		e.sure = e.look.legible()
	}
	if matches := r.match(t); len(matches) > 0 {
		own = e.look.apply(matches)
		e.sure = e.look.legible()
	}
	if t.kind&fallback != 0 {
		e.look.traits |= withheld
		e.sure = false
	}
	if t.kind&(special|root) != 0 || own&displayed != 0 {
		e.backdrop = e.look.values[paper]
	}
	for _, id := range r.held[e.held:] {
		r.sheet.names[id].open++
	}
	r.previous = r.previous[:0]
	if len(r.open) > maxOpen {
		r.exceed()
	}
	return own
}

// pushSource opens an element from the text of its tag.
func (r *Reader) pushSource(source []byte) {
	rest := r.other.scan(source, &r.lexicon)
	r.spend(tagWork + len(source) - len(rest))
	r.push(&r.other)
}

// drop removes the element at index i and those inside it.
func (r *Reader) drop(i int) {
	start, end := r.open[i].held, int32(len(r.held))
	if i+1 < len(r.open) {
		end = r.open[i+1].held
	}
	for _, id := range r.held[start:] {
		r.sheet.names[id].open--
	}
	r.previous = append(r.previous[:0], r.held[start:end]...)
	r.open, r.held = r.open[:i], r.held[:start]
}

// closeFrom closes the element at index i, unless i is -1. The formatting
// elements inside it wait to be opened again, unless a barrier ends with them.
func (r *Reader) closeFrom(i int) {
	if i < 0 {
		return
	}
	at := int(r.open[i].waiting)
	for j := i; j < len(r.open); j++ {
		e := &r.open[j]
		if e.kind&barrier != 0 && e.kind&table == 0 {
			r.waiting = r.waiting[:min(len(r.waiting), max(at, int(e.waiting)))]
			break
		}
		if e.kind&formatting != 0 && j > i {
			r.waiting = slices.Insert(r.waiting, at, *e)
			r.spend(len(r.waiting))
			at++
		}
	}
	r.drop(i)
}

// reopen opens the formatting elements that are waiting. Of those that are
// written alike, browsers keep three.
func (r *Reader) reopen() {
	start := int(r.top().waiting)
	if len(r.waiting) <= start {
		return
	}
	for i := start; i < len(r.waiting) && !r.lost; i++ {
		if !r.repeated(r.waiting[i].source, r.waiting[i+1:]) {
			r.pushSource(r.waiting[i].source)
		}
	}
	r.waiting = r.waiting[:start]
}

func (r *Reader) repeated(source []byte, later []element) bool {
	if len(later) < 3 {
		return false
	}
	written, n := source[:len(source)-len(r.other.scan(source, &r.lexicon))], 0
	r.spend(len(later) * (1 + len(written)/16))
	for i := range later {
		if string(later[i].source[:min(len(written), len(later[i].source))]) == string(written) {
			n++
		}
	}
	return n >= 3
}

// innermost returns the index of the innermost open element that has the key or
// is of some families, or -1 if there is none inside all of the kinds in scope.
func (r *Reader) innermost(key uint64, families, scope elementKind) int {
	found, i := -1, len(r.open)-1
	for ; i >= rootDepth; i-- {
		e := &r.open[i]
		if e.key == key || e.kind&families != 0 {
			found = i
			break
		}
		if e.kind&scope != 0 {
			break
		}
	}
	r.spend(len(r.open) - i)
	return found
}

// prepare closes the elements whose end tags HTML lets authors leave out before
// a tag, and opens those whose start tags it does. It reports whether browsers
// heed the tag.
func (r *Reader) prepare(t *tag) bool {
	kind := t.kind
	switch {
	case kind&(rows|row|cell) != 0:
		return r.prepareInTable(t)
	case kind&table != 0:
		r.closeFrom(r.innermost(0, table, barrier))
		if r.root.quirks {
			return true
		}
	case kind&(item|definition) != 0:
		i := r.innermost(0, kind&^box, list|barrier)
		if i >= 0 && !slices.ContainsFunc(r.open[i+1:], func(e element) bool { return e.kind&(special|porous) == special }) {
			r.closeFrom(i)
		}
	case t.is("a") || t.is("nobr") || t.is("button") || t.is("option"):
		r.closeElement(t)
	}
	if kind&special == 0 && !t.is("hr") || kind&(barrier|fallback) != 0 && kind&table == 0 {
		r.reopen()
		return true
	}
	r.closeFrom(r.innermost(0, paragraph, barrier))
	if kind&r.top().kind&heading != 0 {
		r.closeFrom(len(r.open) - 1)
	}
	return true
}

func (r *Reader) prepareInTable(t *tag) bool {
	parents := grid
	switch {
	case t.kind&rows != 0 || t.is("caption"):
		parents = table
	case t.kind&row != 0:
		parents = table | rows
	}
	i := r.innermost(0, parents, 0)
	if i < 0 || r.open[i].look.traits&withheld != r.top().look.traits&withheld {
		return false
	}
	if i+1 < len(r.open) {
		r.closeFrom(i + 1)
	}
	if parents != table && r.top().kind&table != 0 {
		r.pushSource(impliedRows)
	}
	if parents == grid && r.top().kind&rows != 0 {
		r.pushSource(impliedRow)
	}
	return true
}

var impliedRows, impliedRow = []byte("tbody>"), []byte("tr>")

// closeElement does what an end tag does.
func (r *Reader) closeElement(t *tag) {
	switch {
	case t.kind&formatting != 0:
		r.closeFormatting(t.key)
	case t.kind&(grid|cell) != 0:
		if i := r.innermost(t.key, 0, table); i >= 0 && r.open[i].look.traits&withheld == r.top().look.traits&withheld {
			r.closeFrom(i)
		}
	case t.kind&item != 0:
		r.closeFrom(r.innermost(t.key, 0, barrier|list))
	case t.is("form"): // leaves those inside it open
		if r.top().key == t.key {
			r.closeFrom(len(r.open) - 1)
		}
	case t.kind&special != 0:
		r.closeFrom(r.innermost(t.key, t.kind&heading, barrier))
	default:
		r.closeFrom(r.innermost(t.key, 0, special))
	}
}

// closeFormatting ends a formatting element. Any blocks inside it stay open.
func (r *Reader) closeFormatting(key uint64) {
	r.spend(len(r.waiting))
	for i := len(r.waiting) - 1; i >= int(r.top().waiting); i-- {
		if r.waiting[i].key == key {
			r.waiting = slices.Delete(r.waiting, i, i+1)
			return
		}
	}
	i := r.innermost(key, 0, barrier)
	if i < 0 {
		return
	}
	if i+1 == len(r.open) {
		r.drop(i)
		return
	}
	r.moved = append(r.moved[:0], r.open[i+1:]...)
	r.drop(i)
	for j := range r.moved {
		if r.moved[j].kind&(special|formatting) != 0 {
			r.pushSource(r.moved[j].source)
		}
	}
}
