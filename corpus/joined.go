package corpus

import (
	"bytes"
	"io"
	"slices"

	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/internal/mail"
)

// By default, mutt and neomutt pipe tagged messages as one stream, with a line feed
// after each. From a Maildir nothing else parts them. Any sender can write the same
// bytes in one message, so the stream is never split: that would let senders choose
// what is learned. It can only be refused, and Single overrules the refusal.
//
// Honest mail holds whole headers too, in forwards, digests and bounces. But it has
// them inside its MIME parts or announces them, and cannot quote what came after it.

// A joining is how sure it is that a document is several messages.
type joining uint8

const (
	notJoined joining = iota
	perhapsJoined
	joined
)

// joiningOf looks in a message's body for the header of another.
func joiningOf(d Document) joining {
	content := d.Large
	if content == nil {
		content = io.NewSectionReader(bytes.NewReader(d.Data), 0, int64(len(d.Data)))
	}
	first := d.header()
	lead := leader{header: first, endsEmpty: endsWithEmptyLine(content)}
	body := func() *chunk.Reader {
		return chunk.NewReader(io.NewSectionReader(content, int64(first.Size), content.Size()), 0)
	}
	boundary := (&mail.Part{Header: first}).Param(nil, "boundary")
	if len(boundary) == 0 {
		return lead.search(body())
	}
	in := body()
	if skipPast(in, "--"+string(boundary)+"--") {
		lead.isClosed = true
		return lead.search(in)
	}
	lead.isOpen = true
	return lead.search(body())
}

// A leader is the message with which a stream begins.
type leader struct {
	header    *mail.Header
	isClosed  bool // it is multipart, and the search begins after its last part
	isOpen    bool // it is multipart, and has no closing boundary
	endsEmpty bool // the stream ends as mutt ends it
}

// search weighs each header in the rest of in.
func (l leader) search(in *chunk.Reader) (found joining) {
	var next mail.Header
	announced := false
	for found != joined {
		line := in.PeekLine(0, headSize)
		if len(line) == 0 {
			break
		}
		size, text := len(line), bytes.TrimSpace(line)
		next.Parse(line)
		switch {
		case len(text) == 0:
		case announces(text):
			announced = true
		case len(next.Fields) == 0:
			announced = false
		default:
			next.Parse(in.Peek(headSize))
			found = max(found, l.weigh(&next, announced))
			size = max(size, next.Size)
			announced = next.Get("content-type") != nil && next.Get("from") == nil // a part's header
		}
		in.Take(size)
	}
	return found
}

// weigh says how sure it is that a header begins a message that follows the leader.
func (l leader) weigh(next *mail.Header, announced bool) joining {
	if !l.resembles(next) {
		return notJoined
	}
	if l.isClosed {
		return joined
	}
	leaderDate, nextDate := dateOf(l.header), dateOf(next)
	isLater := !leaderDate.IsZero() && nextDate.After(leaderDate)
	arrivedLater := isLater && l.header.Get("received") != nil // by a server's clock, not a sender's
	mayBeQuoted := announced || l.isOpen || l.passesOn()
	switch {
	case mayBeQuoted && isLater:
		return perhapsJoined
	case mayBeQuoted:
		return notJoined
	case arrivedLater, l.endsEmpty && !nextDate.Before(leaderDate):
		return joined
	}
	return perhapsJoined
}

// resembles reports whether a header is as complete as the leader's, and so more
// than the few fields that a mail reader quotes.
func (l leader) resembles(next *mail.Header) bool {
	needed := []string{"subject", "date", "message-id"}
	if l.header.Get("received") != nil {
		needed = []string{"received"} // delivered spam may lack any of the others
	}
	for _, name := range needed {
		if l.header.Get(name) != nil && next.Get(name) == nil {
			return false
		}
	}
	return slices.ContainsFunc(next.Fields, func(f mail.Field) bool { return f.Is("from") }) // even an empty one
}

// passesOn reports whether the leader's header marks it as a bounce or a forward.
func (l leader) passesOn() bool {
	subject := l.header.Get("subject")
	return string(l.header.Get("return-path")) == "<>" || mail.HasPrefixFold(l.header.Get("content-type"), "message/") ||
		mail.HasPrefixFold(subject, "fw:") || mail.HasPrefixFold(subject, "fwd:")
}

// announces reports whether a line is of the kind that stands before a quoted
// message, in any language: it ends in a colon, or is drawn as a rule.
func announces(line []byte) bool {
	for _, rule := range [...]string{"---", "___", "===", "***"} {
		if bytes.HasPrefix(line, []byte(rule)) {
			return true
		}
	}
	return bytes.HasSuffix(line, []byte(":")) || bytes.HasSuffix(line, []byte("："))
}

// skipPast takes lines up to one with the given text, and reports whether there was one.
func skipPast(in *chunk.Reader, text string) bool {
	for {
		line := in.Take(len(in.PeekLine(0, headSize)))
		if len(line) == 0 {
			return false
		}
		if string(bytes.TrimSpace(line)) == text {
			return true
		}
	}
}

func endsWithEmptyLine(content *io.SectionReader) bool {
	var end [2]byte
	n, _ := content.ReadAt(end[:], max(0, content.Size()-int64(len(end)))) // reading it in full reports any error
	return string(end[:n]) == "\n\n"
}
