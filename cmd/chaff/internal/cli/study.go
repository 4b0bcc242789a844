package cli

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/tokenize"
)

// A study is what eval and tune share: labelled sources, and the settings of
// the models that they make. Neither opens the user's model.
type study struct {
	sources
	user     modelFlags
	settings classifier.Settings
	seed     uint64
	json     bool
}

func (s *study) flags(own ...cli.Flag) []cli.Flag {
	s.seed = 1
	return slices.Concat(own, []cli.Flag{
		boolFlag("json", "print the figures as one JSON object", &s.json),
		valueFlag("seed", "make random choices from the number `N` (default 1)", func(value string) (err error) {
			if s.seed, err = strconv.ParseUint(value, 10, 53); err != nil {
				return errors.New("give a whole number from 0 up, of at most 15 digits")
			}
			return nil
		}),
	}, s.labelledFlags(), settingsFlags(&s.settings), []cli.Flag{
		&cli.StringFlag{Name: "model", Aliases: []string{"m"}, Destination: &s.user.model, Hidden: true},
	})
}

// stream gives use the documents of some sources. It first settles the kind in
// s.settings, if that is open, and afterwards says what was left out.
func (s *study) stream(list []corpus.Source, use func(iter.Seq2[corpus.Document, error]) error) error {
	if len(list) == 0 {
		return errNoSources
	}
	if _, err := classifier.New(s.settings); err != nil {
		return err
	}
	var left intake
	from := sources{list, s.options}
	from.options.Skipped = left.skip
	inputs := from.read(s.settings.Kind, true)
	var census census
	if s.settings.Kind == "" {
		inputs = census.lookAhead(inputs, func(kind tokenize.Kind) { s.settings.Kind = kind })
	}
	next, stop := iter.Pull(inputs)
	defer stop()
	in, more := next()
	err := use(func(yield func(corpus.Document, error) bool) {
		meter := newMeter()
		defer meter.clear()
		for ; more && yield(in.Document, in.err); in, more = next() {
			meter.tick()
			left.noteColumns(in.Document)
		}
	})
	for _, line := range left.lines() {
		fmt.Fprintln(os.Stderr, line)
	}
	if err != nil {
		return err
	}
	return census.confirm(s.settings.Kind)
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
