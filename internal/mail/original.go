package mail

import (
	"bytes"
	"io"
)

// A Message is in Data or, if that is not nil, in Large.
type Message struct {
	Data  []byte
	Large *io.SectionReader
}

// maxLayers bounds the stamps that are taken off one message, besides the first.
const maxLayers = 3

// Original calls use with the message as it was before chaff stamped it or
// SpamAssassin wrapped it in a report, which is valid only during the call.
//
// The fields of a stamp are never features. It is taken off all the same, since
// in a malformed or huge header any new field can change where that seems to end.
func Original(m Message, use func(Message) error) error { return original(m, use, maxLayers, true) }

func original(m Message, use func(Message) error, layers int, mayUnwrap bool) error {
	return Unstamped(m, func(m Message, stamped bool) error {
		if stamped && layers > 0 {
			return original(m, use, layers-1, mayUnwrap)
		}
		if mayUnwrap {
			if inner, ok := unwrap(m); ok {
				return original(Message{Data: inner}, use, layers, false)
			}
		}
		return use(m)
	})
}

// A report begins with a Received field that holds reportMark, after the few
// that stores add.
const (
	reportMark  = "with SpamAssassin"
	reportStart = 4 << 10
)

// unwrap returns the message inside a report of SpamAssassin's that fits in a
// window. A sender can copy a whole report, but then the receiving host adds a
// Received field to it. So a true one has none but SpamAssassin's own.
func unwrap(m Message) (inner []byte, ok bool) {
	var in Input
	in.Reset(m.Data, m.Large)
	whole, last := in.Peek()
	if !last || in.Err() != nil || !bytes.Contains(whole[:min(len(whole), reportStart)], []byte(reportMark)) {
		return nil, false
	}
	w := &Walker{in: Input{rest: whole}}
	p := w.readHeader(0, true, false)
	hops := 0
	for _, f := range p.Header.Fields {
		if f.Is("received") {
			hops++
			ok = bytes.HasPrefix(f.Value, []byte("from localhost by ")) && bytes.Contains(f.Value, []byte(reportMark))
		}
	}
	if !ok || hops > 1 || p.Header.Excess || string(p.Type) != "multipart/mixed" || !w.push(p) {
		return nil, false
	}
	// The report is the first part and the original the second.
	for range 2 {
		if !w.nextPart(w.findDelimiter(w.in.rest, true, true), true) {
			return nil, false
		}
		p = w.readHeader(1, false, false)
	}
	p.body = w.in.rest[:w.findDelimiter(w.in.rest, true, true).start]
	return p.decodeBody(&w.decoded), bytes.EqualFold(appendParam(nil, p.Header.Get("content-type"), "x-spam-type"), []byte("original"))
}
