package tokenize

import "io"

// A Document is a mail message or a text.
type Document struct {
	// Data is the whole document. It is never changed or kept.
	Data []byte

	// Large, if it is not nil, is read in place of Data, a few megabytes at a
	// time. It is for documents too large to hold in memory.
	Large *io.SectionReader

	// ID, if it is not empty, identifies the document in place of its content.
	ID string

	// Features are facts of the caller's own, such as "product:router". Each
	// is counted whole, beside the document's words.
	Features []string

	// Digest, if it is not nil, stands for the document in place of all the
	// fields above.
	Digest *Digest
}

// A Kind says how documents are read.
type Kind string

// The kinds of document.
const (
	Mail Kind = "mail" // a message with a header, perhaps in MIME
	Text Kind = "text" // plain text
)
