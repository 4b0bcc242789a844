package corpus

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
	"github.com/chaff/chaff/corpus/internal/rows"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/tokenize"
)

// mailProbeSize is how much of a file is parsed to see whether it is mail.
const mailProbeSize = 4 << 10

var (
	errIsFolder   = errors.New("is a folder, not a message")
	errUnlabelled = errors.New("carries no labels; give it one with Source.Label")
)

// A format is what a file's name says about it.
type format uint8

const (
	unknownFormat format = iota
	textFormat
	messageFormat
	appleFormat
	mboxFormat
	tableFormat
)

func formatOf(path string) format {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")) {
	case ".txt":
		return textFormat
	case ".eml":
		return messageFormat
	case ".emlx":
		return appleFormat
	case ".mbox", ".mbx":
		return mboxFormat
	case ".csv", ".tsv", ".tab", ".jsonl", ".ndjson":
		return tableFormat
	}
	return unknownFormat
}

// withFile calls read with a file's content.
func withFile(path string, read func(*chunk.Reader) error) error {
	f, size, isDir, err := openFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // nothing was written
	if isDir {
		return errIsFolder
	}
	return read(chunk.NewReader(f, size))
}

// namedPath reads a file or folder that is a source.
func (r *reader) namedPath(path string, sc scope) {
	err := withFile(path, func(in *chunk.Reader) error {
		if !isMaildirBox(filepath.Dir(path)) && !inMHFolder(path) {
			return r.content(in, path, sc)
		}
		var state account.State
		if r.opts.Labelled { // a shell's pattern names deleted files too
			state.Deleted = account.MaildirState(filepath.Base(path), &account.Keywords{}).Deleted
		}
		return r.message(in, path, sc, state)
	})
	if errors.Is(err, errIsFolder) {
		r.namedFolder(path, sc)
		return
	}
	r.fail(path, err)
}

// content reads a file that may hold anything.
func (r *reader) content(in *chunk.Reader, path string, sc scope) error {
	in, err := r.decode(in)
	if err != nil {
		return err
	}
	format := formatOf(path)
	switch {
	case r.opts.Lines && r.bare(sc):
		return errors.New("lines carry no labels; give them one with Source.Label, or drop Options.Lines if this is a table")
	case r.opts.Lines && !sc.store:
		return r.table(rows.Lines(in), path, sc)
	case format == appleFormat:
		return r.appleMessage(in, path, sc)
	}
	head := in.Peek(headSize)
	switch {
	case len(head) == 0 && in.Err() != nil:
		return in.Err()
	case len(head) == 0 && format == mboxFormat:
		return nil
	case len(head) == 0 && (r.opts.Labelled || !sc.named || format == tableFormat):
		return r.empty(path, sc)
	case format == messageFormat:
		return r.whole(in, path, sc, account.State{})
	case format == tableFormat && !sc.store:
	case mbox.Begins(head) && (format != textFormat || r.opts.Kind != tokenize.Text):
		return r.mbox(in, path, sc)
	case isMail(head):
		return r.whole(in, path, sc, account.State{})
	case sc.store:
		r.skip(sc.place, "not mail")
		return nil
	}
	return r.notMail(in, path, sc)
}

// notMail reads a table, an index or a text.
func (r *reader) notMail(in *chunk.Reader, path string, sc scope) error {
	head, format := in.Peek(headSize), formatOf(path)
	chosen := sc.named && (r.opts.LabelColumn != "" || len(r.opts.TextColumns) > 0)
	isTable := format == tableFormat || chosen || r.bare(sc)
	if what := packedAs(head); what != "" && (isTable || r.opts.Labelled || sc.named && path != stdinPath) {
		if !sc.named && !isTable {
			r.skip(sc.place, "not text")
			return nil
		}
		return fmt.Errorf("is %s", what)
	}
	switch {
	case format == mboxFormat:
		return errors.New(`is named as an mbox but does not begin with a "From " line; mend its start, or rename it if it is one text`)
	case !chosen && (r.bare(sc) || hasIndexName(path)) && isIndex(head, path):
		if !sc.named {
			r.skip(sc.place, "index files")
			return nil
		}
		return r.index(in, path, sc)
	case isTable:
		opts := rows.Options{NeedLabel: r.bare(sc), LabelColumn: r.opts.LabelColumn, TextColumns: r.opts.TextColumns, KeepCells: r.opts.KeepCells}
		return r.table(rows.Read(in, opts), path, sc)
	}
	return r.whole(in, path, sc, account.State{})
}

func (r *reader) empty(path string, sc scope) error {
	if sc.named && r.bare(sc) {
		return errors.New("is empty; give a table, an index or a mailbox that has documents")
	}
	if sc.named {
		sc.place = path
	}
	if !sc.store { // where an empty file is an empty folder
		r.skip(sc.place, "empty files")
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

// decode undoes gzip and a byte-order mark, and converts from the charset of
// the options. Mail is exempt from that, since it declares its own.
func (r *reader) decode(in *chunk.Reader) (*chunk.Reader, error) {
	if bytes.HasPrefix(in.Peek(2), []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, damagedGzip(err)
		}
		in = chunk.NewReader(gzipReader{unzipped}, 0)
	}
	charset := r.charset
	switch mark := string(in.Peek(2)); {
	case mark == "\xef\xbb" && string(in.Peek(3)) == "\ufeff":
		in.Take(len("\ufeff"))
		return in, nil
	case mark == "\xff\xfe" || mark == "\xfe\xff":
		charset = encoding.Nop
	case charset == nil || charset == unicode.UTF8:
		return in, nil
	case r.opts.Kind != tokenize.Text && (isMail(in.Peek(headSize)) || mbox.Begins(in.Peek(headSize))):
		return in, nil
	}
	return chunk.NewReader(transform.NewReader(in, unicode.BOMOverride(charset.NewDecoder())), 0), nil
}

// A gzipReader says that its errors come from unpacking.
type gzipReader struct{ *gzip.Reader }

func (z gzipReader) Read(p []byte) (int, error) {
	n, err := z.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	return fmt.Errorf("is a gzip file that is damaged or cut short (%w); get a whole copy", err)
}

// packedAs names the kind of a file that would be nonsense if read as text,
// with the way out. It returns "" for any other.
func packedAs(head []byte) string {
	has := func(offset int, magic string) bool {
		return len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case has(0, "PK\x03\x04"):
		return "a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"
	case has(257, "ustar\x00"), has(257, "ustar  \x00"):
		return "a tar archive; unpack it"
	case has(4, "1AY&SY") && has(0, "BZh"), has(0, "\xfd7zXZ"), has(0, "\x28\xb5\x2f\xfd"), has(0, "7z\xbc\xaf"):
		return "compressed, and not with gzip; unpack it, or pipe it in unpacked"
	case has(0, "\xd0\xcf\x11\xe0"), has(0, "!BDN"):
		return "an Outlook or Excel file; export it as mbox, .eml or CSV"
	case has(0, "PAR1\x15"), has(0, "SQLite format 3\x00"):
		return "a Parquet or SQLite file; export it as CSV or JSON Lines"
	case has(0, "\xff\xd8\xff"), has(0, "\x89PNG"), has(0, "%PDF-"):
		return "an image or a PDF file; give its text"
	}
	return ""
}
