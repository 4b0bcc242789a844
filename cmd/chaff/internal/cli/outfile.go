package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/corpus"
)

// This file handles the files, other than the model, that a command is told to write.

func outputFlag(to *string, usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: usage, Destination: to, TakesFile: true}
}

// checkOutput refuses to overwrite the user's model or a source.
func checkOutput(path, model string, inputs ...corpus.Source) error {
	if path == "" || path == "-" {
		return nil
	}
	model, _, _ = program.ModelPath(model) // a user with no home has no model there
	if target, err := os.Stat(path); err == nil {
		for _, source := range append(inputs, corpus.Source{Path: model}) {
			if info, err := os.Stat(source.Path); err == nil && info.Mode().IsRegular() && os.SameFile(info, target) {
				return fmt.Errorf("%s is your model or one of the sources: choose another file to write", path)
			}
		}
	}
	return checkFolder(path)
}

// checkFolder refuses a path that cannot be a file, before the long work that
// would fill it.
func checkFolder(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s, since %s is not a folder: create it, or choose another path", path, filepath.Dir(path))
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name a file to write", path)
	}
	return nil
}

// writeOutput fills the file at path, if there is a path. A new one is readable
// by its owner alone, since it tells of their documents.
func writeOutput(path string, write func(io.Writer) error) error {
	switch path {
	case "":
		return nil
	case "-":
		return buffered(func(out *bufio.Writer) error { return write(out) })
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fmt.Errorf("%w: choose another path", err)
	}
	out := bufio.NewWriter(file)
	return cmp.Or(write(out), out.Flush(), file.Close())
}
