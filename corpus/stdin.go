package corpus

import (
	"errors"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
)

// A Framing says what standard input holds, where the caller knows that.
type Framing uint8

const (
	// Unframed input is told by its content, as a file with no extension is. For
	// learning, it is refused if it seems to be messages with nothing between them.
	Unframed Framing = iota

	// Single input is one message, whatever its sender wrote in it.
	Single

	// Marked input is the messages that someone marked in a mail reader: an mbox,
	// or else one message. Each is Named, and a Batch learns it as a correction.
	Marked
)

const splitAdvice = "pipe each message on its own (in mutt or neomutt, set pipe_split=yes), or give them as files or as an mbox"

var errJoined = errors.New(`seems to hold several messages with no "From " line between them, as mutt and neomutt pipe tagged messages; ` +
	splitAdvice + "; if it is one message, say so with Framing(Single)")

const joinedWarning = "standard input is read as one message, but has the header of another in its text; " +
	"if it was several, forget that same input, and " + splitAdvice

// stdin reads standard input.
func (r *recogniser) stdin(in *chunk.Reader, at location) error {
	if r.opts.Framing == Unframed {
		return r.content(in, stdinPath, at)
	}
	in = r.decode(in, stdinPath)
	if r.opts.Framing == Marked && mbox.Begins(in.Peek(headSize)) {
		return r.mbox(in, stdinPath, at)
	}
	return r.whole(in, stdinPath, at, account.State{})
}

// vetPiped refuses to learn from standard input what is several messages in one.
// Files are not checked, since no mail program joins messages in those.
func (r *recogniser) vetPiped(d Document) error {
	if !r.opts.Labelled || r.opts.Framing != Unframed || !isMail(d.Head()) {
		return nil
	}
	switch joiningOf(d) {
	case joined:
		return errJoined
	case perhapsJoined:
		if r.opts.Warned != nil {
			r.opts.Warned(joinedWarning)
		}
	}
	return nil
}
