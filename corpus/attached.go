package corpus

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/chaff/chaff/internal/mail"
)

// Attached yields, in place of each document, the messages that are attached to
// it, as when people forward what a filter got wrong. They keep its label. A
// document that has none is reported to skipped, unless that is nil.
func Attached(docs iter.Seq2[Document, error], skipped func(place, reason string, n int)) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		for doc, err := range docs {
			var messages [][]byte
			if err == nil {
				messages, err = attachedTo(doc)
			}
			if err != nil && !yield(Document{}, err) {
				return
			}
			if err == nil && len(messages) == 0 && skipped != nil {
				skipped(doc.Place, "no message attached", 1)
			}
			doc.Large, doc.spool = nil, nil
			for _, message := range messages {
				doc.Data = message
				if !yield(doc, nil) {
					return
				}
			}
		}
	}
}

// attachedTo closes the document.
func attachedTo(doc Document) ([][]byte, error) {
	messages, err := mail.Attached(mail.Message{Data: doc.Data, Large: doc.Large})
	if err = cmp.Or(err, doc.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", doc.Source, err)
	}
	return messages, nil
}
