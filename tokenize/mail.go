package tokenize

import (
	"github.com/chaff/chaff/internal/mail"
)

// readMail reads the subject, then the text that is sure to be seen in the
// order in which a reader meets it, then its links, and last what is doubtful.
func (t *Tokenizer) readMail(doc Document) error {
	t.html.Reset()
	t.layout.reset()
	excess, err := t.walker.Walk(doc.Data, doc.Large, t.readPart)
	t.excess |= excess
	t.layout.closeFrom(0)
	for _, turn := range [...]turn{mainText, attachedText, linkTargets, doubtfulText} {
		if turn == linkTargets {
			t.textEnd = len(t.found[Body])
		}
		for _, p := range t.layout.passages {
			if p.turn() == turn {
				t.readPassage(p, t.layout.text[p.start:p.end])
			}
		}
	}
	return err
}

func (t *Tokenizer) readPassage(p passage, text []byte) {
	switch {
	case p.links:
		t.readLinks(text, p.doubtful)
	case p.doubtful:
		t.readDoubtful(text)
	default:
		t.readBody(text)
	}
}

// hold keeps a passage for its turn. If there is no room it is doubtful.
func (t *Tokenizer) hold(p passage, text []byte) {
	if len(t.layout.text)+len(text) <= maxHeld {
		t.layout.add(p, text)
		return
	}
	p.doubtful = true
	t.excess |= mail.TextTooLarge
	t.readPassage(p, text)
}

func (t *Tokenizer) readPart(p *mail.Part) {
	here := passage{attached: p.Attached, doubtful: t.layout.enter(p)}
	if !p.Continued {
		t.readPartHeader(p, here)
	}
	switch p.Format {
	case mail.HTML, mail.AMP:
		t.readPage(p, here)
	default:
		t.hold(here, t.inReadingOrder(p.Text))
	}
}

func (t *Tokenizer) readPartHeader(p *mail.Part, here passage) {
	if p.Depth == 0 {
		t.readOwnHeader(p.Header)
	} else {
		if p.Message {
			t.reading.Forwards = true
			t.hold(here, t.subject(p.Header))
		}
		t.add(Body, partKey, hash(p.Type), "part: ", p.Type)
		if len(p.Charset) > 0 {
			t.lower = mail.AppendLower(t.lower[:0], p.Charset)
			t.add(Body, partKey, hash(t.lower), "part: ", t.lower)
		}
	}
	if len(p.Filename) > 0 {
		t.lower = append(t.lower[:0], "file name"...)
		t.scan(t.allow(p.Filename, &t.headerLeft, mail.HeaderTooLarge), style{key: partKey, label: t.lower})
	}
}

// readOwnHeader reads the message's header, and its subject as body text too.
func (t *Tokenizer) readOwnHeader(h *mail.Header) {
	if t.settings.Textbook {
		t.readBody(t.subject(h))
		return
	}
	t.readHeader(h)
	subject := t.subject(h)
	t.readBody(subject)
	t.lower = append(t.lower[:0], "subject"...)
	t.readField(t.lower, subject)
}

// readPage reads HTML. Tags themselves are not features: they say that a
// message is HTML many times over, and cost newsletters for it.
func (t *Tokenizer) readPage(p *mail.Part, here passage) {
	page := t.html.Read(p.Text)
	if p.Format == mail.HTML && !here.doubtful && isOnlyPictures(page) {
		t.layout.spareOthers()
	}
	t.hold(here, t.inReadingOrder(page.Text))
	t.hold(passage{doubtful: true}, t.inReadingOrder(page.Doubtful))
	t.hold(passage{links: true, doubtful: here.doubtful}, t.targets(page.Links, false))
	t.hold(passage{links: true, doubtful: true}, t.targets(page.Links, true))
	t.links = t.links[:0]
	for _, link := range page.Links {
		if len(link.Alt) > 0 { // which is shown only in place of a picture
			t.links = append(t.html.AppendText(t.links, link.Alt), '\n')
		}
		if !link.Doubtful && !here.doubtful {
			t.sender.countLink(link.Target)
		}
	}
	t.hold(passage{doubtful: true}, t.links)
	if page.Hidden {
		t.addFact("hidden text")
	}
	if page.Excess {
		t.addFact("page too complex")
	}
}
