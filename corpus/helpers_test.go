package corpus_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/corpus"
)

const (
	separator = "From ann@example.org Mon Jan  2 15:04:05 2006\n"
	mail      = "From: ann@example.org\nSubject: hello\n\ntext\n"

	// trap is one message that looks like two.
	trap = separator + mail + "\n" + separator + mail
)

// boxed returns a message as it lies in an mbox, with these fields on top.
func boxed(fields ...string) string {
	return separator + strings.Join(append(fields, mail), "\n") + "\n"
}

func zipped(t *testing.T, content string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(content))
	must(t, errors.Join(err, w.Close()))
	return b.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A tree is files by path. A path that ends in a slash is an empty folder.
type tree map[string]string

// enter writes the tree to a new folder, and makes that the current one.
func (files tree) enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if !strings.HasSuffix(path, "/") {
			must(t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
}

// sources parses "path" and "label=path".
func sources(args ...string) (parsed []corpus.Source) {
	for _, arg := range args {
		label, path, found := strings.Cut(arg, "=")
		if !found {
			label, path = "", arg
		}
		parsed = append(parsed, corpus.Source{Path: path, Label: label})
	}
	return parsed
}

func learning() corpus.Options    { return corpus.Options{Labelled: true} }
func classifying() corpus.Options { return corpus.Options{} }

// expect checks all that reading the space-separated sources reports: "label
// source" for a document, "- place: n reason" for what is left out, and "! "
// with a part of the message for an error.
func expect(t *testing.T, opts corpus.Options, args string, want ...string) {
	t.Helper()
	var got []string
	opts.Skipped = func(place, reason string, n int) { got = append(got, fmt.Sprintf("- %s: %d %s", place, n, reason)) }
	for d, err := range corpus.Read(sources(strings.Fields(args)...), opts) {
		if err != nil {
			got = append(got, "! "+err.Error())
			continue
		}
		got = append(got, strings.TrimSpace(d.Label+" "+d.Source))
		must(t, d.Close())
	}
	if !slices.EqualFunc(got, want, func(g, w string) bool {
		return g == w || g[0] == '!' && w[0] == '!' && strings.Contains(g, w[2:])
	}) {
		t.Errorf("%s gave\n\t%s\nwant\n\t%s", args, strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// documents returns what the sources hold, and fails on any error.
func documents(t testing.TB, opts corpus.Options, args ...string) (all []corpus.Document) {
	t.Helper()
	for d, err := range corpus.Read(sources(args...), opts) {
		must(t, err)
		t.Cleanup(func() { must(t, d.Close()) })
		all = append(all, d)
	}
	return all
}

func expectData(t *testing.T, opts corpus.Options, arg string, want ...string) {
	t.Helper()
	var got []string
	for _, d := range documents(t, opts, arg) {
		got = append(got, string(d.Data))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s gave %q, want %q", arg, got, want)
	}
}
