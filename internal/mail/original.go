package mail

import (
	"bytes"
	"io"
	"slices"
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

// startsAtLocalhost reports whether a message's top Received field begins as a
// report's does. That rules out most mail by its first few lines.
func startsAtLocalhost(b []byte) bool {
	at := envelopeSize(b)
	for name, colon := fieldName(b[at:]); name != nil; {
		f, start := Field{Name: name}, at+colon+1
		at, name, colon = fieldEnd(b, start)
		if f.Is("received") {
			return bytes.HasPrefix(bytes.TrimSpace(b[start:at]), []byte("from localhost by "))
		}
	}
	return false
}

// unwrap returns the message inside a report of SpamAssassin's that fits in a
// window. A sender can copy a whole report, but then the receiving host adds a
// Received field to it. So a true one has none but SpamAssassin's own.
func unwrap(m Message) (inner []byte, ok bool) {
	var in Input
	in.Reset(m.Data, m.Large)
	whole, last := in.Peek()
	if !last || in.Err() != nil || !startsAtLocalhost(whole) || !bytes.Contains(whole[:min(len(whole), reportStart)], []byte(reportMark)) {
		return nil, false
	}
	var header Header
	header.Parse(whole)
	hops := slices.DeleteFunc(header.Fields, func(f Field) bool { return !f.Is("received") })
	if len(hops) != 1 || header.Excess || !bytes.Contains(hops[0].Value, []byte(reportMark)) {
		return nil, false
	}
	err := eachAttached(Message{Data: whole}, func(part *Header, message []byte) {
		if !ok && bytes.EqualFold(appendParam(nil, part.Get("content-type"), "x-spam-type"), []byte("original")) {
			inner, ok = bytes.Clone(message), true
		}
	})
	return inner, ok && err == nil
}
