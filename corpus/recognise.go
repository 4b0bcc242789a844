package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
	"github.com/chaff/chaff/corpus/internal/msf"
	"github.com/chaff/chaff/corpus/internal/rows"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/tokenize"
)

// mailProbeSize is how much of a file is parsed to see whether it is mail.
const mailProbeSize = 4 << 10

var errUnlabelled = errors.New("carries no labels; give it one with Source.Label")

// A recogniser tells what each file of one source is, and gives the items in it
// to the sink.
type recogniser struct {
	sink
	root    string // the source's path
	opts    *Options
	charset encoding.Encoding // nil if bytes are passed on as they are
	only    string            // the one document that the source names as "path:N", if it does
	told    []string          // the errors and warnings that are given once for a source
	alone   bool              // there is no other source

	indexes map[string]*msf.Index // those of Thunderbird's that have been read, by their mailboxes
}

// A location is where a file lies. It is passed down by value.
type location struct {
	account.Folder
	place   string
	inStore bool // in a mail program's folder, whose other files are its own
	named   bool // the path itself was given, not a folder above it
	ordered bool // an index gave the order
}

// needsOwnLabels reports whether documents must bring their own labels.
func (r *recogniser) needsOwnLabels(at location) bool {
	return r.opts.Labelled && at.Label == "" && !at.InAccount
}

// offer gives an item to the sink, unless another one was picked.
func (r *recogniser) offer(it item) error {
	if r.only != "" && it.Source != r.only {
		return it.Close()
	}
	it.Named = it.Named || r.only != ""
	return r.take(it)
}

// warnOnce gives a warning, unless this source has had it.
func (r *recogniser) warnOnce(warning string) {
	if r.opts.Warned != nil && !slices.Contains(r.told, warning) {
		r.told = append(r.told, warning)
		r.opts.Warned(r.root + ": " + warning)
	}
}

// refuseOnce reports an error of the whole source, unless it has had it.
func (r *recogniser) refuseOnce(reason string) {
	if !slices.Contains(r.told, reason) {
		r.told = append(r.told, reason)
		r.fail(r.root, errors.New(reason))
	}
}

// A format is what a file's name says about it.
type format uint8

const (
	unknownFormat format = iota
	textFormat
	messageFormat
	appleFormat
	mboxFormat
	tableFormat
	jsonFormat // a table only if it is named, since most in a folder are none
)

func formatOf(path string) format {
	name := strings.ToLower(filepath.Base(path))
	for _, packing := range [...]string{".gz", ".bz2", ".lz4"} {
		name = strings.TrimSuffix(name, packing)
	}
	switch filepath.Ext(name) {
	case ".txt":
		return textFormat
	case ".eml":
		return messageFormat
	case ".emlx":
		return appleFormat
	case ".mbox", ".mbx":
		return mboxFormat
	case ".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".xlsx":
		return tableFormat
	case ".json":
		return jsonFormat
	}
	return unknownFormat
}

// content reads a file that may hold anything.
func (r *recogniser) content(in *chunk.Reader, path string, at location) error {
	in = r.decode(in, path)
	format := formatOf(path)
	switch {
	case r.opts.Lines && r.needsOwnLabels(at):
		return errors.New("lines carry no labels; give them one with Source.Label, or drop Options.Lines if this is a table")
	case r.opts.Lines && !at.inStore:
		return r.table(rows.Lines, in, path, at)
	case format == appleFormat:
		return r.whole(in, path, at, account.State{})
	}
	head := in.Peek(headSize)
	switch {
	case len(head) == 0 && in.Err() != nil:
		return in.Err()
	case len(head) == 0 && format == mboxFormat:
		return nil
	case len(head) == 0 && (r.opts.Labelled || !at.named || format == tableFormat):
		return r.empty(path, at)
	case format == messageFormat:
		return r.whole(in, path, at, account.State{})
	case format == tableFormat && !at.inStore:
	case mbox.Begins(head) && (format != textFormat || r.opts.Kind != tokenize.Text):
		return r.mbox(in, path, at)
	case isMail(head):
		return r.whole(in, path, at, account.State{})
	case at.inStore:
		r.skip(at.place, "not mail")
		return nil
	}
	return r.notMail(in, path, at)
}

// notMail reads a table, an index or a text.
func (r *recogniser) notMail(in *chunk.Reader, path string, at location) error {
	head, format := in.Peek(headSize), formatOf(path)
	chosen := at.named && (r.opts.LabelColumn != "" || len(r.opts.TextColumns) > 0 || r.opts.Delimiter != "")
	isTable := format == tableFormat || format == jsonFormat && at.named || chosen || r.needsOwnLabels(at)
	if what := packedAs(head); what != "" && (!isTable || !rows.IsZip(head)) && (isTable || r.opts.Labelled || at.named && path != stdinPath) {
		if !at.named && !isTable {
			r.skip(at.place, "not text")
			return nil
		}
		return fmt.Errorf("is %s", what)
	}
	switch {
	case format == mboxFormat:
		return errors.New(`is named as an mbox but does not begin with a "From " line; mend its start, or rename it if it is one text`)
	case !chosen && (r.needsOwnLabels(at) || hasIndexName(path)) && isIndex(head, path):
		if !at.named {
			r.skip(at.place, "index files")
			return nil
		}
		return r.index(in, path, at)
	case isTable:
		return r.table(rows.Read, in, path, at)
	}
	if len(head) >= headSize { // it may end inside a character
		head = bytes.TrimRight(head, string(utf8.RuneError))
	}
	if r.opts.Kind != tokenize.Mail && !utf8.Valid(head) {
		r.warnOfCharset()
	}
	return r.whole(in, path, at, account.State{})
}

func (r *recogniser) empty(path string, at location) error {
	if at.named && r.needsOwnLabels(at) {
		return errors.New("is empty; give a table, an index or a mailbox that has documents")
	}
	if at.named {
		at.place = path
	}
	if !at.inStore { // where an empty file is an empty folder
		r.skip(at.place, "empty files")
	}
	return nil
}

// isMail reports whether head starts with a mail header, and not with a
// table's row that has a colon in it.
func isMail(head []byte) bool {
	head = head[:min(len(head), mailProbeSize)]
	name, _, _ := bytes.Cut(head, []byte(":"))
	return !bytes.ContainsAny(name, ",;\"\t") && mail.BeginsWithHeader(head)
}

// packedAs names the kind of a file that would be nonsense if read as text,
// with the way out. It returns "" for any other.
func packedAs(head []byte) string {
	has := func(offset int, magic string) bool {
		return len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case rows.IsZip(head):
		return "a zip archive or a spreadsheet; unpack it, or save the sheet as .xlsx or CSV"
	case has(257, "ustar\x00"), has(257, "ustar  \x00"):
		return "a tar archive; unpack it"
	case sealOf(head) != "":
		return sealOf(head) + ", which chaff does not read; give a plain copy, or pipe one in"
	case has(0, "7z\xbc\xaf"):
		return "a 7-Zip archive; unpack it"
	case has(0, dboxMagic):
		return "a file of " + dboxAdvice
	case has(0, "\xd0\xcf\x11\xe0"), has(0, "!BDN"):
		return "an Outlook or Excel file; export it as mbox, .eml or CSV"
	case has(0, "PAR1\x15"), has(0, "SQLite format 3\x00"):
		return "a Parquet or SQLite file; export it as CSV or JSON Lines"
	case has(0, "\xff\xd8\xff"), has(0, "\x89PNG"), has(0, "%PDF-"):
		return "an image or a PDF file; give its text"
	}
	return ""
}
