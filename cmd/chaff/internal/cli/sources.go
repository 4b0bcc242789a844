package cli

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/parallel"
	"github.com/chaff/chaff/tokenize"
)

// sources are the documents that a command was given, and how to read them.
type sources struct {
	list    []corpus.Source
	options corpus.Options
}

// add returns the setter that adds a path under a label.
func (s *sources) add(label string) setter {
	return func(path string) error {
		if path == "" {
			return errors.New("the path is empty")
		}
		s.list = append(s.list, corpus.Source{Path: path, Label: label})
		return nil
	}
}

// flags returns the flags for documents that need no labels.
func (s *sources) flags() []cli.Flag {
	path := valueFlag("path", "", s.add(""))
	path.Hidden = true
	return []cli.Flag{
		path,
		boolFlag("lines", "take each line as a document", &s.options.Lines),
		stringFlag("encoding", "read tables and texts in this `CHARSET`, such as windows-1251", &s.options.Encoding),
		stringFlag("label-column", "the `COLUMN` of a table that holds labels, by name or number", &s.options.LabelColumn),
		valueFlag("text-column", "a `COLUMN` of a table that holds text, by name or number (repeatable)", func(name string) error {
			s.options.TextColumns = append(s.options.TextColumns, name)
			return nil
		}),
	}
}

// labelledFlags returns the flags for documents to learn from.
func (s *sources) labelledFlags() []cli.Flag {
	return append([]cli.Flag{
		valueFlag("ham", "good mail at `PATH` and the paths after it", s.add(classifier.Ham)),
		valueFlag("spam", "spam at `PATH` and the paths after it", s.add(classifier.Spam)),
		valueFlag("class", "documents of any class, as `NAME=PATH`, and at the paths after it", func(value string) error {
			name, path, ok := strings.Cut(value, "=")
			if !ok || strings.TrimSpace(name) == "" {
				return errors.New("write NAME=PATH, such as billing=tickets/billing")
			}
			return s.add(name)(path)
		}),
	}, s.flags()...)
}

// An input is a document, or the failure to read one.
type input struct {
	corpus.Document
	err error
}

// read yields the documents, or standard input's if no source was given.
func (s *sources) read(kind tokenize.Kind, labelled bool) iter.Seq[input] {
	list, options := s.list, s.options
	if len(list) == 0 {
		list = []corpus.Source{{Path: "-"}}
	}
	options.Kind, options.Labelled = kind, labelled
	return func(yield func(input) bool) {
		for doc, err := range corpus.Read(list, options) {
			if len(list) == 1 && doc.Source == list[0].Path && kind != tokenize.Mail && doc.LooksLikeTable() {
				note("this looks like a table, but is read as one document: to read its rows, give a path that ends in .csv, or add --text-column")
			}
			if !yield(input{doc, err}) {
				return
			}
		}
	}
}

// each calls work for the documents on all cores, and use in their order. A
// document that cannot be read is named on standard error, the others go on,
// and the result is an exitCode. Any other error stops it.
func each[Result any](inputs iter.Seq[input], work func(corpus.Document) (Result, error), use func(corpus.Document, Result) error) error {
	type outcome struct {
		result Result
		err    error
	}
	var unreadable error
	meter := newMeter()
	defer meter.clear()
	size := func(in input) int {
		if in.Large != nil {
			return mail.Window
		}
		return len(in.Data)
	}
	err := parallel.Map(inputs, size, func(in input) (o outcome) {
		if in.err == nil {
			o.result, o.err = work(in.Document)
		}
		return o
	}, func(in input, o outcome) error {
		if in.err != nil {
			meter.clear()
			warn(in.err)
			unreadable = exitCode(exitError)
			return nil
		}
		if meter.tick(); o.err == nil {
			o.err = use(in.Document, o.result)
		}
		return errors.Join(o.err, in.Close())
	})
	if err != nil {
		return err
	}
	return unreadable
}

// How much is read ahead to settle the kind of a new model.
const (
	sampleDocuments = 1000
	sampleBytes     = 8 << 20
)

var errNoSources = errors.New("there is nothing to learn from: give --ham PATH, --spam PATH, --class NAME=PATH, or a mail account, table, index or folder of class folders")

// readLabelled digests the documents on all cores, and calls use with each in
// order. It settles the kind if settings leave it open, and gives use an empty
// model with the outcome. Each document has its Digest, and its text too until
// use returns.
func (s *sources) readLabelled(settings classifier.Settings, use func(blank *classifier.Model, doc corpus.Document) error) error {
	if len(s.list) == 0 {
		return errNoSources
	}
	blank, err := classifier.New(settings)
	if err != nil {
		return err
	}
	inputs := s.read(settings.Kind, true)
	var census census
	if settings.Kind == "" {
		inputs = census.lookAhead(inputs, func(kind tokenize.Kind) {
			settings.Kind = kind
			blank, _ = classifier.New(settings) // only the kind differs from what was accepted
		})
	}
	count := 0
	err = each(inputs, func(doc corpus.Document) (classifier.Document, error) {
		return blank.Digest(doc.Document)
	}, func(doc corpus.Document, digested classifier.Document) error {
		doc.Digest = digested.Digest
		if count++; count == sampleDocuments {
			expectBulk(blank.Info().Settings.MaxSize)
		}
		if err := use(blank, doc); err != nil {
			return fmt.Errorf("%s: %w", doc.Source, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return census.confirm(settings.Kind)
}

// A census counts the documents that begin with a mail header.
type census struct{ total, mail int }

func (c *census) kind() tokenize.Kind {
	if 2*c.mail > c.total {
		return tokenize.Mail
	}
	return tokenize.Text
}

// confirm checks the kind that was settled against all that were counted.
func (c *census) confirm(kind tokenize.Kind) error {
	if c.total > 0 && c.kind() != kind {
		return fmt.Errorf("the first documents are %s but most are %s: choose with --kind", kind, c.kind())
	}
	return nil
}

// lookAhead counts the inputs, and calls settle before it yields the first.
func (c *census) lookAhead(inputs iter.Seq[input], settle func(tokenize.Kind)) iter.Seq[input] {
	return func(yield func(input) bool) {
		var held []input
		size, settled := 0, false
		release := func() bool {
			if !settled {
				settle(c.kind())
				settled = true
			}
			for _, in := range held {
				if !yield(in) {
					return false
				}
			}
			held = held[:0]
			return true
		}
		for in := range inputs {
			if in.err == nil {
				c.count(in.Document)
			}
			held, size = append(held, in), size+len(in.Data)
			if (settled || len(held) >= sampleDocuments || size >= sampleBytes) && !release() {
				return
			}
		}
		release()
	}
}

func (c *census) count(doc corpus.Document) {
	start := doc.Data
	if doc.Large != nil {
		start = make([]byte, 4096)
		n, _ := doc.Large.ReadAt(start, 0) // reading it in full reports any error
		start = start[:n]
	}
	if c.total++; !doc.Row && mail.BeginsWithHeader(start) {
		c.mail++
	}
}
