package cli

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// measureFlags are what eval and tune share: labelled sources, and the settings of
// the models that they make.
type measureFlags struct {
	sources
	settings classifier.Settings
	seed     uint64
	json     bool
}

func (s *measureFlags) flags(own ...cli.Flag) []cli.Flag {
	const seedBits = 53 // JSON numbers hold no more
	s.seed = 1
	return slices.Concat(own, []cli.Flag{
		boolFlag("json", "print the figures as one JSON object", &s.json),
		valueFlag("seed", "make random choices from the number `N` (default 1)", func(value string) (err error) {
			if s.seed, err = strconv.ParseUint(value, 10, seedBits); err != nil {
				return errors.New("give a whole number from 0 up, of at most 15 digits")
			}
			return nil
		}),
	}, s.labelledFlags(), settingsFlags(&s.settings))
}

// withDocuments gives use the documents of some sources, and afterwards says what was
// left out.
func (s *measureFlags) withDocuments(list []corpus.Source, use func(iter.Seq2[corpus.Document, error]) error) error {
	if len(list) == 0 {
		return errNoSources
	}
	from := sources{list: list, options: s.options, remote: s.remote}
	overview := newOverview(&from.options)
	err := use(from.read(s.settings, true))
	for _, line := range overview.lines() {
		fmt.Fprintln(os.Stderr, line)
	}
	return err
}
