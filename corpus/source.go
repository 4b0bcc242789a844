package corpus

import (
	"time"

	"github.com/chaff/chaff/corpus/internal/account"
)

// Reading is three jobs. A walker finds files and folders, and a recogniser
// says what each file is and cuts it into items: together they are the source
// for a path, as a remote is for a Server. The labeller is the sink of every source, and alone decides what
// an item teaches.

// A source is somewhere that documents are kept.
type source interface {
	// scan tells the sink of all that is there, in an order that depends on
	// the content alone.
	scan(to sink)
}

// A sink takes what a source finds.
type sink interface {
	enter(account.Folder)        // a folder, which may be empty
	listedJunk(Listing)          // the junk folder of a Server
	wants(item) bool             // take would open it
	take(item) error             // the error is that of open, or errStopped
	skip(place, reason string)   // something that is no document
	fail(name string, err error) // something that cannot be read, unless err is nil
	stopped() bool               // no more is wanted
}

// An item is a document, with what its source knows about it.
type item struct {
	// Document has the item's Source and Place, and the Label of a row. It has
	// the content too, unless open is set.
	Document
	open func() (Document, error) // is not called for an item that is left out

	folder  account.Folder
	state   account.State
	arrived func() time.Time   // nil if only the message's header tells
	key     func() account.Key // nil if it has no lasting name

	stored    *Stored // nil unless it is on a Server
	inAllMail bool    // it counts only if no other folder has it
}

// lastingKey returns 0 for an item that has no lasting name.
func (it item) lastingKey() account.Key {
	if it.key == nil {
		return 0
	}
	return it.key()
}

// opened returns the item's document with its content.
func (it item) opened() (Document, error) {
	if it.open == nil {
		return it.Document, nil
	}
	return it.open()
}

// arrival returns when the item's message, which is doc, arrived.
func (it item) arrival(doc Document) time.Time {
	if it.arrived == nil {
		return doc.Date()
	}
	return it.arrived()
}
