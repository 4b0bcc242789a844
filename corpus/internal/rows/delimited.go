package rows

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// delimiters are those tried, the least likely to occur in a text first.
const delimiters = "\t;|,"

// A dialect is how lines are cut into cells.
type dialect struct {
	delimiter string
	literal   bool // quotes are ordinary characters
}

// readDelimited reads CSV, TSV and their like.
func readDelimited(s *scanner, opts Options, use func(Row) error) error {
	if utf8.RuneCountInString(opts.Delimiter) > 1 || strings.ContainsAny(opts.Delimiter, "\"\r\n") {
		return fmt.Errorf("%q cannot separate cells; give Options.Delimiter one character, other than a quote", opts.Delimiter)
	}
	d, top := findDialect(s.head(), opts)
	opts.Delimiter = d.delimiter
	return readRecords(top, d.split(s), opts, use)
}

// HasHeader reports whether a text starts like a delimited table of several
// columns and rows, with usual names.
func HasHeader(text []byte) bool {
	_, top := findDialect(text[:min(len(text), sampleSize)], Options{})
	at, known := top.findHeader(Options{})
	return known > 0 && top[at+1:].most(func(r record) bool { return r.isCut() && len(r.cells) == len(top[at].cells) })
}

// findDialect returns the dialect that shows the most known names or else cuts
// the most records, and its sample. Lines that are mostly not cut are one column.
func findDialect(head []byte, opts Options) (best dialect, top sample) {
	bestScore := -1
	for delimiter := range strings.SplitSeq(cmp.Or(opts.Delimiter, delimiters), "") {
		d, records := dialect{delimiter: delimiter}.sample(head)
		if delimiter == "\t" && records.count(record.isCut) == len(records) {
			return d, records // nothing else puts a tab in every line
		}
		_, known := records.findHeader(opts)
		score := known * (sampleRows + 1)
		if known > 0 || records.most(record.isCut) {
			score += records.count(func(r record) bool { return r.isCut() && r.isReadable(d.delimiter) })
		}
		if score > bestScore {
			best, top, bestScore = d, records, score
		}
	}
	return best, top
}

// sample cuts the start of a table. Many programs never quote between tabs, so
// there quotes are quoting only if most of them follow CSV's rules.
func (d dialect) sample(head []byte) (dialect, sample) {
	var records sample
	for r := range d.split(scannerOf(head)) {
		records = append(records, r)
		if len(records) == sampleRows && d.delimiter != "\t" { // between tabs quotes may be rare, so all count
			break
		}
	}
	if d.delimiter == "\t" && records.count(func(r record) bool { return r.strayQuotes }) > records.count(func(r record) bool { return r.quoted }) {
		return dialect{d.delimiter, true}.sample(head)
	}
	return d, records[:min(len(records), sampleRows)]
}

func (r record) isReadable(delimiter string) bool { return !r.strayQuotes || delimiter == "\t" }

// split yields the records that are not empty. A line with quotes goes through
// encoding/csv, and any other is cut in place.
func (d dialect) split(s *scanner) iter.Seq[record] {
	return func(yield func(record) bool) {
		for line := s.peek(0); len(line) > 0; line = s.peek(0) {
			r := record{line: s.line + 1}
			if !d.literal && bytes.IndexByte(line, '"') >= 0 {
				r.cells = d.unquote(s)
				r.quoted, r.strayQuotes = r.cells != nil, r.cells == nil
			}
			if !r.quoted {
				r.cells = bytes.Split(s.take(len(line), 1), []byte(d.delimiter))
			}
			if r.width() > 0 && !yield(r) {
				return
			}
		}
	}
}

// unquote takes the next record if CSV's rules can read it, and otherwise
// returns nil. They are eased, as for 5" disk, only within one line: across
// lines a stray quote would swallow rows.
func (d dialect) unquote(s *scanner) [][]byte {
	text, lines, tabs := s.peek(0), 1, d.delimiter == "\t"
	cells := d.parse(text, true)
	if open := len(cells) > 0 && bytes.HasSuffix(cells[len(cells)-1], []byte("\n")); open {
		for quotes := bytes.Count(text, []byte(`"`)); quotes%2 == 1 && len(s.peek(len(text))) > 0; lines++ {
			line := s.peek(len(text))
			text, quotes = s.in.Peek(len(text)+len(line)), quotes+bytes.Count(line, []byte(`"`))
		}
		cells = d.parse(text, false)
	} else if tabs {
		cells = d.parse(text, false)
	}
	// Lines that each have a row's tabs are rows, even if quotes happen to enclose them.
	wholeRows := tabs && lines > 1 && len(cells) > 1 && bytes.Count(text, []byte("\t"))-bytes.Count(text, []byte("\n\t")) >= lines*(len(cells)-1)
	if cells == nil || wholeRows {
		return nil
	}
	s.take(len(text), lines)
	return cells
}

// parse returns the cells of one record, or nil. A cell that lazy quotes leave
// open ends in a line feed.
func (d dialect) parse(text []byte, lazyQuotes bool) (cells [][]byte) {
	parser := csv.NewReader(strings.NewReader(string(bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), " \r\n")) + "\n"))
	parser.Comma, parser.LazyQuotes, parser.TrimLeadingSpace = []rune(d.delimiter)[0], lazyQuotes, d.delimiter > " "
	fields, err := parser.Read()
	for i := 0; err == nil && i < len(fields); i++ {
		cells = append(cells, []byte(fields[i]))
	}
	return cells
}
