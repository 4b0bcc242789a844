package corpus

import (
	"bytes"
	"time"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/spool"
	"github.com/chaff/chaff/tokenize"
)

// headSize is how much of a file is looked at to tell what it is, and how much
// of a large message is searched for its header.
const headSize = 64 << 10

// A Document is a message or a text, and where it came from. Its bytes are
// never written again, so it can be kept or handed to another goroutine. One
// of more than 4 MiB is in Large, not in Data, and must be closed.
type Document struct {
	tokenize.Document

	// Label is the document's class, or "" if its source gives none.
	Label string

	// Source is the file's path. For the Nth of several messages in an mbox,
	// or the row that starts on line N, it is "path:N".
	Source string

	// Place is the folder, mailbox, Takeout label, index or table.
	Place string

	// Row reports that the document is a table's row or a line.
	Row bool

	// Columns names those of a row's table, and is nil if it has none. Cells has
	// the row's value for each, if Options.KeepCells is set.
	Columns, Cells []string

	// TextColumns names those that gave its text, as a model's Settings do. It is
	// empty unless the table has names for them.
	TextColumns string

	// Ordered reports that its position was chosen, by an index or a table.
	Ordered bool

	// Named reports that the document itself was the source: a file, "path:N" or
	// standard input, and not a folder, mailbox or table that held nothing else.
	Named bool

	spool    *spool.Buffer
	sighting *sighting // nil unless a survey is waiting for it
}

// Close frees the temporary file behind Large, if there is one.
func (d Document) Close() error {
	if d.spool == nil {
		return nil
	}
	return d.spool.Close()
}

// Head returns Data or, of a document that is in Large, the first 64 KiB.
func (d Document) Head() []byte {
	if d.Large == nil {
		return d.Data
	}
	head := make([]byte, headSize)
	n, _ := d.Large.ReadAt(head, 0) // reading it in full reports any error
	return head[:n]
}

func (d Document) header() *mail.Header {
	h := new(mail.Header)
	h.Parse(d.Head())
	return h
}

// Date returns when a message arrived: the date of its top Received field,
// which a sender cannot forge, or else of its Date field. It returns the zero
// time if neither can be read.
func (d Document) Date() time.Time { return dateOf(d.header()) }

func dateOf(h *mail.Header) time.Time {
	received := h.Get("received")
	if i := bytes.LastIndexByte(received, ';'); i >= 0 {
		if t := parseDate(string(received[i+1:])); !t.IsZero() {
			return t
		}
	}
	return parseDate(string(h.Get("date")))
}
