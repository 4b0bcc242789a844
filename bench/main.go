// Command bench runs chaff beside its peers on the public corpora, and prints
// the tables that the docs quote.
//
//	CHAFF_CORPORA=/path/to/corpora go run ./bench [accuracy] [text] [padding] [month] [speed] [scale] [living] [imap] [load]
//
// It runs from the repository's root, and needs bogofilter and a python3 with
// scikit-learn; scale and imap also need GNU time, and imap Dovecot and mbsync.
// With no argument it prints all the tables.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

var sections = []struct {
	name string
	run  func(*workshop)
}{
	{"accuracy", accuracy}, {"text", textTables}, {"padding", paddingTables}, {"month", month},
	{"speed", speed}, {"scale", scale}, {"living", living}, {"imap", imapSpeed}, {"load", underLoad},
}

func main() {
	log.SetFlags(0)
	if os.Getenv("CHAFF_CORPORA") == "" {
		log.Fatal("set CHAFF_CORPORA to the folder of corpora that docs/accuracy.md describes")
	}
	wanted := strings.Join(os.Args[1:], " ")
	w := &workshop{dir: must(os.MkdirTemp("", "chaff-bench-"))}
	defer func() { check(os.RemoveAll(w.dir)) }()
	for _, section := range sections {
		if wanted == "" || strings.Contains(wanted, section.name) {
			section.run(w)
		}
	}
}

// public returns a path in the corpora.
func public(path string) string { return filepath.Join(os.Getenv("CHAFF_CORPORA"), path) }

// A failed step makes every figure after it meaningless, so it ends the run.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// heading starts a Markdown table.
func heading(columns ...string) {
	fmt.Println()
	row(columns...)
	fmt.Println("|" + strings.Repeat("---|", len(columns)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
