package markup

import (
	"bytes"
	"slices"
	"unicode"
)

// maxWord is the most bytes of a word's sure pieces that are repeated on either
// side of a doubtful one.
const maxWord = 32

// A writer fills a Page.
//
// A doubtful piece of a word is either unseen or seen. So the sure text has the
// word without it, and the doubtful text the word with it.
type writer struct {
	page       Page
	inWord     bool // the doubtful text ends in a word that may go on
	aside      bool // the text being written has no place among the rest
	overridden bool // the current block has a right-to-left override

	anchor int // the number, from 1, of the link whose text is being written
}

func (w *writer) clearPage() {
	p := &w.page
	*w = writer{page: Page{Text: p.Text[:0], Doubtful: p.Doubtful[:0], Links: p.Links[:0], Excess: p.Excess}}
}

// atBreak reports whether white space would change nothing.
func (w *writer) atBreak() bool {
	text := w.page.Text
	return !w.inWord && (len(text) == 0 || text[len(text)-1] == '\n')
}

// confirm leaves the sure text from start on where it is.
func (w *writer) confirm(start int) {
	text := w.page.Text[start:]
	if w.anchor > 0 && !isBlank(text) {
		w.page.Links[w.anchor-1].Doubtful = false
	}
	if !w.inWord {
		return
	}
	n := 0
	for n < len(text) && text[n] > ' ' {
		n++
	}
	if n <= maxWord {
		w.page.Doubtful = append(w.page.Doubtful, text[:n]...)
	}
	w.inWord = n == len(text) && n <= maxWord
}

// doubt moves the sure text from start on to the doubtful text.
func (w *writer) doubt(start int) {
	p := &w.page
	from := start
	if !w.inWord {
		for from > 0 && p.Text[from-1] > ' ' && !w.aside && start-from <= maxWord {
			from--
		}
		if start-from > maxWord {
			from = start
		}
		p.Doubtful = append(p.Doubtful, '\n')
	}
	p.Doubtful, p.Text = append(p.Doubtful, p.Text[from:]...), p.Text[:start]
	w.inWord = true
}

// separate ends a line at the edge of a block, which is sure to be there or not.
func (w *writer) separate(kind elementKind, sure bool) {
	if kind&block == 0 || w.atBreak() {
		return
	}
	start := len(w.page.Text)
	w.page.Text = append(w.page.Text, '\n')
	if sure {
		w.inWord, w.overridden = false, false
	} else {
		w.doubt(start)
	}
}

// beginAside starts doubtful text that joins no word. Its result is for endAside.
func (w *writer) beginAside() (wasAside bool) {
	wasAside = w.aside
	w.aside, w.inWord = true, false
	return wasAside
}

func (w *writer) endAside(wasAside bool) { w.aside, w.inWord = wasAside, false }

func (w *writer) writeApart(text []byte) {
	if len(text) > 0 {
		w.page.Doubtful, w.inWord = append(append(w.page.Doubtful, '\n'), text...), false
	}
}

// direct puts the sure text from start on under a right-to-left override, if it
// is reversed. An override lasts to the end of a line, so after one the line
// ends of the source, which are only white space, become spaces.
func (w *writer) direct(start int, reversed bool) {
	const override, pop = "\u202e", "\u202c"
	p := &w.page
	if reversed {
		p.Text = append(slices.Insert(p.Text, start, []byte(override)...), pop...)
	}
	text := p.Text[start:]
	w.overridden = w.overridden || bytes.IndexByte(text, override[2]) >= 0 && contains(text, override)
	if !w.overridden {
		return
	}
	for i, c := range text {
		if c == '\n' {
			text[i] = ' '
		}
	}
}

func isBlank(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool {
		return r > ' ' && (r < 0x80 || !unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Mn))
	})
}
