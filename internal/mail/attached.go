package mail

import (
	"bytes"
	"cmp"
	"errors"
)

// Attached returns the messages that are attached to m, but not those attached to
// them in turn.
func Attached(m Message) (messages [][]byte, err error) {
	err = eachAttached(m, func(_ *Header, message []byte) { messages = append(messages, bytes.Clone(message)) })
	return messages, err
}

// eachAttached calls visit with each attached message and the header of its
// part, which are valid only during the call.
func eachAttached(m Message, visit func(part *Header, message []byte)) error {
	w := new(Walker)
	w.in.Reset(m.Data, m.Large)
	for depth, digest := 0, false; w.parts < maxParts; {
		p := w.readHeader(depth, depth == 0, digest)
		if bytes.HasPrefix(p.Type, []byte("multipart/")) && w.within(depth) {
			w.push(p)
		}
		d, last := w.findBody(p, true)
		if p.Format == enclosed {
			if !d.found && !last {
				return cmp.Or(w.in.Err(), errors.New("an attached message is over 4 MiB; save it as a file, and give that"))
			}
			visit(p.Header, p.decodeBody(&w.decoded))
		}
		if !w.nextPart(d, last) {
			break
		}
		parent := w.open[len(w.open)-1]
		depth, digest = parent.inside.depth, parent.digest
	}
	return w.in.Err()
}
