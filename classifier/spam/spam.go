// Package spam judges mail messages and stamps the verdict on them, in the
// header fields that delivery rules written for SpamAssassin already match.
//
// Filter does the whole job. Judge and Judgement.Stamp are its two halves, for
// a program that holds the message itself. All are safe for concurrent use.
package spam

import (
	"bufio"
	"fmt"
	"io"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
)

// A Classifier scores documents. Both *classifier.Model and *models.File are one.
type Classifier interface {
	Classify(doc classifier.Document, priors ...classifier.Prior) (classifier.Result, error)
}

// Filter reads one message from r, to its end, and writes it to w stamped.
// Nothing is written until the message has been judged. A message of over a few
// megabytes waits in an unlinked temporary file, so memory stays bounded.
func Filter(w io.Writer, r io.Reader, model Classifier, mode Mode) (Judgement, error) {
	var message spool.Buffer
	defer func() { _ = message.Close() }() // the file has served its purpose
	if _, err := io.Copy(&message, r); err != nil {
		return Judgement{}, fmt.Errorf("reading the message: %w", err)
	}
	var doc classifier.Document
	doc.Data, doc.Large = message.Content()
	j, err := Judge(model, doc)
	if err != nil {
		return Judgement{}, err
	}
	out := bufio.NewWriterSize(w, 32<<10)
	if err = j.Stamp(out, doc, mode); err == nil {
		err = out.Flush()
	}
	if err != nil {
		return Judgement{}, fmt.Errorf("writing the message: %w", err)
	}
	return j, nil
}
