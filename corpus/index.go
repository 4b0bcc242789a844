package corpus

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/rows"
	"github.com/chaff/chaff/internal/store"
)

// indexProbeLines is how many lines are tried to tell an index from a table.
const indexProbeLines = 10

// hasIndexName reports whether a file is named as "index", "index-test",
// "train.index" or "train.idx" are.
func hasIndexName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasPrefix(name, "index") || strings.Contains(name, ".index") || strings.Contains(name, ".idx")
}

// isIndex reports whether most of the first lines of a file are a label and a
// path: of a file that exists, or in a form that no text has.
func isIndex(head []byte, index string) bool {
	lines, paths := 0, 0
	_ = rows.Lines(chunk.NewReader(bytes.NewReader(head), int64(len(head))), rows.Options{}, func(row rows.Row) error { // bytes in memory cannot fail
		if row.Text[0] == '#' || lines == indexProbeLines {
			return nil
		}
		lines++
		_, name := splitEntry(row.Text)
		if info, err := os.Stat(entryPath(index, name)); err == nil && info.Mode().IsRegular() ||
			strings.Contains(name, "/") && !strings.ContainsAny(name, " \t:") && !bytes.ContainsAny(row.Text, "\t,;") {
			paths++
		}
		return nil
	})
	return 2*paths >= lines && paths > 0
}

// splitEntry cuts an index's line at its first tab or, failing that, at the
// first space, comma or semicolon.
func splitEntry(line []byte) (label []byte, name string) {
	i := bytes.IndexByte(line, '\t')
	if i < 0 {
		i = bytes.IndexAny(line, " ,;")
	}
	if i < 0 {
		return line, ""
	}
	return line[:i], strings.Trim(string(line[i+1:]), " \t\"")
}

// entryPath returns the path of a file that an index names.
func entryPath(index, name string) string {
	if !strings.Contains(name, "/") {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(index), name)
}

// index reads the messages that an index lists, one "label path" on a line.
func (r *recogniser) index(in *chunk.Reader, index string, at location) error {
	var labels labelSet
	first := true
	return rows.Lines(in, rows.Options{}, func(row rows.Row) error {
		written, name := splitEntry(row.Text)
		if row.Text[0] == '#' || first && isIndexHeader(string(written)) {
			return nil
		}
		first = false
		label, err := labels.add(written)
		switch {
		case err != nil:
			return fmt.Errorf("line %d: %w; each line of an index is a label, then a path", row.Line, err)
		case label == "" || name == "":
			return fmt.Errorf("line %d is not a label and a path, as the rest of the index is; mend or remove it", row.Line)
		case r.opts.Labelled && at.Label != "" && !store.SameLabel(label, at.Label):
			return fmt.Errorf("line %d has the label %q, not %q; give the index as a bare path to use its own labels", row.Line, label, at.Label)
		}
		path := entryPath(index, name)
		entry := location{Folder: account.Folder{Label: label}, ordered: true, place: index}
		err = withFile(path, func(in *chunk.Reader) error { return r.message(in, path, entry, account.State{}) })
		if r.stopped() {
			return errStopped
		}
		if err != nil {
			r.fail(index, fmt.Errorf("line %d: %s: %w (paths are taken from the index's folder)", row.Line, path, err))
		}
		return nil
	})
}

func isIndexHeader(label string) bool {
	return strings.EqualFold(label, "label") || strings.EqualFold(label, "class")
}
