package mail

import "bytes"

// Unwrap returns the original of a message that SpamAssassin delivered inside
// its report: the part of the outermost container that is marked
// x-spam-type=original. Any other message is returned as it is. The result
// points into message.
func Unwrap(message []byte) []byte {
	var w Walker
	w.in.Reset(message, nil)
	p := w.readHeader(0, true, false)
	if string(p.Type) != "multipart/mixed" || !w.push(p) {
		return message
	}
	// The report is the first part and the original the second.
	for range 2 {
		window, last := w.in.Peek()
		if !w.nextPart(w.findDelimiter(window, last, true), last) {
			return message
		}
		p = w.readHeader(1, false, false)
	}
	if !bytes.EqualFold(appendParam(nil, p.Header.Get("content-type"), "x-spam-type"), []byte("original")) {
		return message
	}
	p.body = w.in.rest[:w.findDelimiter(w.in.rest, true, true).start]
	return p.decodeBody(&w.decoded)
}
