package cli

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

var errNoSources = errors.New("there is nothing to learn from: give --ham PATH, --spam PATH, --class NAME=PATH, or a mail account, table, index or folder of class folders")

// sources are the documents that a command was given, and how to read them.
type sources struct {
	list    []corpus.Source
	options corpus.Options
	remote  remoteFlags
	quiet   bool // show no progress
	single  bool // standard input is one message

	maxModelSize int64 // the cap of a model that will learn them, if that is known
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
		boolFlag("single", "take standard input as exactly one message, whatever it holds", &s.single),
		boolFlag("lines", "take each line as a document", &s.options.Lines),
		stringFlag("encoding", "read tables and texts in this `CHARSET`, such as windows-1251", &s.options.Encoding),
		stringFlag("label-column", "the `COLUMN` of a table that holds labels, by name or number", &s.options.LabelColumn),
		valueFlag("text-column", "a `COLUMN` of a table that holds text, by name or number (repeatable)", func(name string) error {
			s.options.TextColumns = append(s.options.TextColumns, name)
			return nil
		}),
		valueFlag("delimiter", "the `CHARACTER` between a table's cells, or tab", func(value string) error {
			s.options.Delimiter = strings.NewReplacer("tab", "\t", `\t`, "\t").Replace(value)
			return nil
		}),
		boolFlag("header", "a table's first line, after any title, names its columns", &s.options.Header),
		boolFlag("no-header", "a table has no header", &s.options.NoHeader),
	}
}

// labelledFlags returns the flags for documents to learn from.
func (s *sources) labelledFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		valueFlag("ham", "good mail at `PATH` and the paths after it", s.add(classifier.Ham)),
		valueFlag("spam", "spam at `PATH` and the paths after it", s.add(classifier.Spam)),
		valueFlag("class", "documents of any class, as `NAME=PATH`, and at the paths after it", func(value string) error {
			name, path, ok := strings.Cut(value, "=")
			if !ok || strings.TrimSpace(name) == "" {
				return errors.New("write NAME=PATH, such as billing=tickets/billing")
			}
			return s.add(name)(path)
		}),
	}, s.flags(), s.remote.flags())
}

// read yields the documents, or standard input's if no source was given. It
// shows its progress, and prepares for bulk work once it is clear that this is
// no run for one message.
func (s *sources) read(model classifier.Settings, labelled bool) iter.Seq2[corpus.Document, error] {
	return s.readWith(func(list []corpus.Source, options corpus.Options) iter.Seq2[corpus.Document, error] {
		options.Kind, options.ModelColumns, options.Labelled = model.Kind, model.TextColumns, labelled
		return corpus.Read(list, options)
	})
}

// readWith is read, by a function that is like corpus.Read.
func (s *sources) readWith(read func([]corpus.Source, corpus.Options) iter.Seq2[corpus.Document, error]) iter.Seq2[corpus.Document, error] {
	list, options := s.list, s.options
	if len(list) == 0 {
		list = []corpus.Source{{Path: "-"}}
	}
	options.Warned = warnWithFlags
	if s.single {
		options.Framing = corpus.Single
	}
	return func(yield func(corpus.Document, error) bool) {
		if options.Framing != corpus.Unframed && (!s.readsOnlyStdin() || options.Lines) {
			yield(corpus.Document{}, errFraming)
			return
		}
		list, err := s.remote.withServers(list...)
		if err != nil {
			yield(corpus.Document{}, err)
			return
		}
		progress := meter{hidden: s.quiet}
		defer progress.clear()
		for doc, err := range read(list, options) {
			progress.tick()
			if progress.count == bulkDocuments {
				expectBulk(s.maxModelSize)
			}
			if err != nil {
				progress.clear()
			}
			if !yield(doc, err) {
				return
			}
		}
	}
}

// rowNotice shows the start of a row that was given as PATH:N, and is empty for any
// other document. N is a line of the file, which people take for a spreadsheet's row.
func rowNotice(doc corpus.Document) string {
	const shown = 60 // characters, so that the notice is about one line
	if !doc.Row || !doc.Named {
		return ""
	}
	text := []rune(strings.Join(strings.Fields(asUTF8(string(doc.Head()))), " "))
	if len(text) > shown {
		text = append(text[:shown], '…')
	}
	return doc.Source + ` is the row "` + string(text) + `"`
}

// noteRow prints a document's rowNotice, if it has one.
func noteRow(doc corpus.Document) {
	if notice := rowNotice(doc); notice != "" {
		note(notice)
	}
}

// pastErrors names on standard error each document that cannot be read, and
// goes on. If there was any, it ends with an exitCode.
func pastErrors(docs iter.Seq2[corpus.Document, error]) iter.Seq2[corpus.Document, error] {
	return func(yield func(corpus.Document, error) bool) {
		failed := false
		for doc, err := range docs {
			if err != nil {
				warn(err)
				failed = true
			} else if !yield(doc, nil) {
				return
			}
		}
		if failed {
			yield(corpus.Document{}, exitCode(exitError))
		}
	}
}

// each is corpus.Each for the documents that can be read.
func each[Result any](docs iter.Seq2[corpus.Document, error], work func(corpus.Document) (Result, error), use func(corpus.Document, Result) error) error {
	return corpus.Each(pastErrors(docs), work, use)
}
