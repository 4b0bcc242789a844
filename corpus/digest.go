package corpus

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/tokenize"
)

// How much Digest reads ahead.
const (
	kindDocuments  = 1000 // to settle the kind
	firstDocuments = 100  // if that is known
	firstBytes     = 8 << 20
)

// Digest is Each for documents to learn from. If settings have no Kind, it is
// mail where most documents begin with a header, and otherwise text.
//
// Begin gets the settings with their Kind, and the first documents to look at.
// It returns the models for which each document is digested, and use gets a
// digest for each of those.
func Digest(docs iter.Seq2[Document, error], settings classifier.Settings,
	begin func(settled classifier.Settings, first []Document) ([]*classifier.Model, error),
	use func(Document, []*tokenize.Digest) error,
) error {
	if _, err := classifier.New(settings); err != nil {
		return err
	}
	var kinds kindCount
	ahead := firstDocuments
	if settings.Kind == "" {
		docs, ahead = kinds.counting(docs), kindDocuments
	}
	next, stop := iter.Pull2(docs)
	defer stop()
	var first []Document
	for size := 0; len(first) < ahead && size < firstBytes; {
		doc, err, more := next()
		if err != nil {
			return err
		}
		if !more {
			break
		}
		defer func() { _ = doc.Close() }() // in case Each never gets it
		first, size = append(first, doc), size+len(doc.Data)
	}
	settings.Kind = cmp.Or(settings.Kind, kinds.majority())
	readers, err := begin(settings, first)
	if err != nil {
		return err
	}
	err = Each(resumed(first, next), func(doc Document) ([]*tokenize.Digest, error) {
		return digestsOf(doc, readers)
	}, use)
	if err == nil && kinds.total > 0 && kinds.majority() != settings.Kind {
		return fmt.Errorf("the first documents are %s but most are %s: choose with Settings.Kind", settings.Kind, kinds.majority())
	}
	return err
}

// resumed yields the documents that were read ahead, and then the rest.
func resumed(first []Document, next func() (Document, error, bool)) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		for _, doc := range first {
			if !yield(doc, nil) {
				return
			}
		}
		for {
			doc, err, more := next()
			if !more || !yield(doc, err) {
				return
			}
		}
	}
}

func digestsOf(doc Document, readers []*classifier.Model) ([]*tokenize.Digest, error) {
	digests := make([]*tokenize.Digest, len(readers))
	for i, reader := range readers {
		digested, err := reader.Digest(doc.Document)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(doc.Source, doc.ID, "a document"), err)
		}
		digests[i] = digested.Digest
	}
	return digests, nil
}

// A kindCount counts documents, and those that begin with a mail header.
type kindCount struct{ total, mail int }

// counting yields the documents, and counts them as they pass.
func (c *kindCount) counting(docs iter.Seq2[Document, error]) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		docs(func(doc Document, err error) bool {
			c.total++
			if !doc.Row && mail.BeginsWithHeader(doc.Head()) {
				c.mail++
			}
			return yield(doc, err)
		})
	}
}

func (c *kindCount) majority() tokenize.Kind {
	if 2*c.mail > c.total {
		return tokenize.Mail
	}
	return tokenize.Text
}
