// Package corpus streams documents, and their labels, from where people keep
// them: single messages, mailboxes, mail accounts, folders of class folders,
// index files and tables, compressed or not. Train learns them into a model's file.
//
// How a file is read follows from its name, the folder it lies in and the
// Options. Content makes a file a table or an index only where nothing else
// could give it labels, so a sender cannot choose how a message is read.
// docs/sources.md has the rules.
package corpus

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/tokenize"
)

// A Source is a file or folder to read. Where no file has that name, "path:N"
// is the one document whose Source that is.
type Source struct {
	Path  string // "-" is standard input
	Label string // "" if the source carries its own labels, or needs none

	// Server, if it is not nil, is the mail account that is read, and Path only names it.
	Server Server
}

// Options say how sources are read. The zero value suits classifying.
type Options struct {
	// Labelled asks for documents to learn from. Each has a label, so a Source
	// without one must carry its own. Mail that would teach the wrong thing,
	// such as trash, is left out.
	// Otherwise every document that is not deleted is yielded as it is.
	Labelled bool

	// Kind is the model's kind, or "" if there is no model yet.
	Kind tokenize.Kind

	// Lines makes each line of a file a document.
	Lines bool

	// Encoding names the charset of tables and texts that have no byte-order
	// mark. By default their bytes are passed on as they are.
	Encoding string

	// LabelColumn and TextColumns choose a table's columns, by name or by
	// number from 1. Either makes a table of a file with any name.
	LabelColumn string
	TextColumns []string

	// ModelColumns are the model's Settings.TextColumns. They stand for TextColumns
	// in a table that has them all.
	ModelColumns string

	// Delimiter is the character between a table's cells. By default it is the
	// tab, semicolon, bar or comma that the table's start shows.
	Delimiter string

	// Header says that a table's first line, after any title, is its only header,
	// and NoHeader that it has none. By default a header is known by its names.
	Header, NoHeader bool

	// KeepCells gives each row of a table its Cells.
	KeepCells bool

	// Stdin is what the path "-" reads. Nil means os.Stdin.
	Stdin io.Reader

	// Framing says what Stdin holds.
	Framing Framing

	// Now is the time from which the age of unread mail is measured. Zero
	// means the present.
	Now time.Time

	// Skipped, if it is not nil, is told that n documents or files in a place
	// were left out, and why. It is called from the goroutine that iterates,
	// once for each place and reason in a source, when that source ends.
	Skipped func(place, reason string, n int)

	// ChoseColumns, if it is not nil, is told which columns of a table gave the
	// text and the label ("" if none did), where there were more than two.
	ChoseColumns func(text []string, label string)

	// Warned, if it is not nil, is told when a source may not be read as was meant.
	Warned func(warning string)

	since   time.Time // before which a Server's mail may be left out
	classes []string  // that the model has already
}

func (o *Options) policy() account.Policy {
	return account.Policy{Learning: o.Labelled, Now: cmp.Or(o.Now, time.Now())}
}

// Read yields the documents of the sources, in an order that depends on the
// input alone. After an error it goes on with the next file.
//
// Labels are as NormalLabel gives them, so those of one class may differ in case.
//
// That a mail account has no junk is known only at its end, so a caller that
// learns should keep nothing until the iteration has ended without an error.
//
// Read knows only where an account's mail lies now. Train also knows how it got there.
func Read(sources []Source, opts Options) iter.Seq2[Document, error] { return read(sources, opts, nil) }

// read is Read, but gives the mail of some accounts to their surveys.
func read(sources []Source, opts Options, accounts surveys) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		charset, err := charsetNamed(opts.Encoding)
		if err != nil {
			yield(Document{}, err)
			return
		}
		claims := sync.OnceValue(func() map[string]string { return claimsOf(sources, opts) })
		junkIsNamed := slices.ContainsFunc(sources, func(s Source) bool { return account.NameRole(s.Label) == account.Junk })
		for _, s := range sources {
			l := &labeller{policy: opts.policy(), yield: yield, survey: accounts.of(s, opts.Kind), root: filepath.Clean(s.Path), inner: s.Label != ""}
			var from source = &remote{Source: s, opts: &opts}
			r := recogniser{opts: &opts, charset: charset, alone: len(sources) == 1}
			if s.Server == nil {
				if container := containerOf(s.Path); container != "" {
					r.only, s.Path = s.Path, container
				}
				r.root = s.Path
				from = &walker{recogniser: r, Source: s, claims: claims}
			}
			from.scan(l)
			switch {
			case r.only == "":
				l.finish(s.Path, opts.Skipped, junkIsNamed || s.Server != nil)
			case l.yielded == 0:
				l.fail(r.only, errors.New("no document was found there; give an mbox's message by its number and a table's row by its first line, as chaff classify prints them"))
			}
			if l.done {
				return
			}
		}
	}
}
