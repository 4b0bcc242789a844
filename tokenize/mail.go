package tokenize

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/markup"
)

func (t *Tokenizer) readMail(doc Document) error {
	excess, err := t.walker.Walk(doc.Data, doc.Large, t.readPart)
	t.excess |= excess
	return err
}

func (t *Tokenizer) readPart(p *mail.Part) {
	if p.Depth == 0 && !t.settings.Textbook {
		t.readHeader(p.Header)
	}
	if p.Message {
		t.readSubject(p.Header, p.Depth == 0)
	}
	if p.Depth > 0 {
		t.add(Body, partKey, hash(p.Type), "part: ", p.Type)
		if len(p.Charset) > 0 {
			t.lower = mail.AppendLower(t.lower[:0], p.Charset)
			t.add(Body, partKey, hash(t.lower), "part: ", t.lower)
		}
	}
	if len(p.Filename) > 0 {
		t.value = t.walker.AppendValue(t.value[:0], p.Filename)
		t.lower = append(t.lower[:0], "file name"...)
		t.scan(t.allow(t.value, &t.headerLeft, mail.HeaderTooLarge), style{key: partKey, label: t.lower})
	}
	if p.Format != mail.HTML && p.Format != mail.AMP {
		t.readBody(p.Text)
		return
	}
	t.links = t.links[:0]
	page := t.html.Read(p.Text, t.readTag)
	t.readBody(page.Text)
	t.scan(t.allow(t.links, &t.linksLeft, mail.TextTooLarge), style{})
	if page.Hidden {
		t.addFact("hidden text")
	}
}

// readSubject reads a subject as body text and, if it is the message's own,
// as a header field too.
func (t *Tokenizer) readSubject(h *mail.Header, own bool) {
	t.value = t.walker.AppendValue(t.value[:0], h.Get("subject"))
	subject := untagged(t.value)
	subject = subject[:min(len(subject), maxValue)]
	t.readBody(subject)
	if own && !t.settings.Textbook {
		t.lower = append(t.lower[:0], "subject"...)
		t.readField(t.lower, subject)
	}
}

// readTag collects link targets. Tags themselves are not features: they say
// that a message is HTML many times over, and cost newsletters for it.
func (t *Tokenizer) readTag(attributes []markup.Attribute) {
	for _, a := range attributes {
		switch string(a.Name) {
		case "href", "src", "action", "background":
			t.addLink(a.Value)
		}
	}
}

// maxLink is the most that is read of a link's target.
const maxLink = 100

func (t *Tokenizer) addLink(target []byte) {
	if mail.HasPrefixFold(target, "data:") {
		target, _, _ = bytes.Cut(target, []byte(","))
	}
	if start := len(t.links); start <= t.linksLeft {
		t.links = t.html.AppendText(t.links, target[:min(len(target), maxLink)])
		t.links = append(append(t.links[:start], site(t.links[start:])...), '\n')
	}
}

// site returns a URL's host and the first segment of its path, which on a
// shared host names the customer. The rest is mostly tracking codes.
func site(url []byte) []byte {
	_, rest, ok := bytes.Cut(url, []byte("://"))
	if !ok {
		return url
	}
	rest, _, _ = bytes.Cut(rest, []byte("?"))
	host, path, _ := bytes.Cut(rest, []byte("/"))
	if i := bytes.IndexByte(path, '/'); i >= 0 {
		return rest[:len(host)+1+i]
	}
	return rest
}
