package tokenize

import (
	"bytes"
	"unicode/utf8"

	"github.com/chaff/chaff/internal/mail"
)

const (
	// maxDoubtful bounds the bytes of doubtful text. No passage takes more than
	// half of what is left, so that later ones are always read.
	maxDoubtful = 2 << 20

	// minPassage bytes of a doubtful passage are read however little is left.
	minPassage = 256

	// maxLoose bytes of text count against a limit as they stand. Further text
	// is first rid of its white space, which would slow every message down.
	maxLoose = 256 << 10
)

// A budget counts the bytes of text that may still be read.
type budget struct {
	left, loose int
	squeezed    []byte
}

func (b *budget) reset(size int) { b.left, b.loose = size, maxLoose }

// resetBody makes ready for another document's text.
func (t *Tokenizer) resetBody() {
	t.sureText.reset(maxText)
	t.doubtfulText.reset(maxDoubtful)
	t.doubtful, t.doubtfulPhrases = t.doubtful[:0], mailPhrases
	t.linksLeft, t.doubtfulLinksLeft = maxText, maxText
}

// allowSure returns as much of text as the limit allows. In a message, the rest
// is read as doubtful.
func (t *Tokenizer) allowSure(text []byte) []byte {
	b := &t.sureText
	if len(text) <= b.loose {
		b.loose -= len(text)
		return text
	}
	text = t.squeeze(b, text)
	if len(text) > b.left {
		end := wordStart(text, b.left)
		if t.settings.Kind == Mail {
			t.readDoubtful(text[end:])
		}
		text, b.left = text[:end], end
		t.excess |= mail.TextTooLarge
	}
	b.left -= len(text)
	return text
}

// readDoubtful scans text that a person may not see, into t.doubtful. Of a
// passage that is too long it reads both ends.
func (t *Tokenizer) readDoubtful(text []byte) {
	b := &t.doubtfulText
	if len(text) <= b.loose {
		b.loose -= len(text)
		t.doubtfulPhrases = t.scanDoubtful(text, t.doubtfulPhrases)
		return
	}
	text = t.squeeze(b, text)
	share := max(b.left/2, minPassage)
	b.left -= min(share, len(text))
	var end []byte
	if len(text) > share {
		text, end = text[:wordStart(text, share/2)], text[wordStart(text, len(text)-share/2):]
		t.excess |= mail.TextTooLarge
	}
	t.doubtfulPhrases = t.scanDoubtful(text, t.doubtfulPhrases)
	t.scanDoubtful(end, 0)
}

// scanDoubtful is scan for doubtful text, which leaves no mark on the rest.
func (t *Tokenizer) scanDoubtful(text []byte, phrases int) int {
	sure, foreign := t.found[Body], t.lastScript
	t.found[Body] = t.doubtful
	phrases = t.scan(text, style{context: context{phrases: phrases}})
	t.doubtful, t.found[Body], t.lastScript = t.found[Body], sure, foreign
	return phrases
}

// wordStart moves a cut at text[i] back to the start of a word, if one is near.
func wordStart(text []byte, i int) int {
	from := max(0, i-maxChunk)
	if space := bytes.LastIndexAny(text[from:i], " \n"); space >= 0 {
		return from + space + 1
	}
	return i
}

// squeeze returns text without the characters that are not drawn, and with a
// stretch of white space as one space or, where that parts spaced letters, a
// line end. The features stay the same.
func (t *Tokenizer) squeeze(b *budget, text []byte) []byte {
	out, gap := b.squeezed[:0], byte(0)
	for len(text) > 0 {
		size, class := 1, letter
		if text[0] <= ' ' {
			class = space
		} else if text[0] >= utf8.RuneSelf && !t.settings.Textbook {
			var r rune
			r, size = decodeRune(text)
			class = blankClass(r)
		}
		switch {
		case class == ignorable:
		case class == space && gap == 0 && (text[0] == ' ' || size > 1):
			gap = ' '
		case class == space:
			gap = '\n'
		case gap != 0:
			out, gap = append(append(out, gap), text[:size]...), 0
		case size == 1:
			out = append(out, text[0])
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	b.squeezed = out
	return out
}
