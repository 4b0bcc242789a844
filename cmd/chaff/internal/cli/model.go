package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/models"
)

// modelFlags choose the model. The files that they open stay open until the
// process ends.
type modelFlags struct {
	model, base string
}

func (m *modelFlags) flag() cli.Flag {
	return &cli.StringFlag{
		Name: "model", Aliases: []string{"m"}, Destination: &m.model, TakesFile: true,
		Usage: "the model's `FILE`; else $CHAFF_MODEL, else chaff/model.chaff in your data folder",
	}
}

// flags returns --model and --base.
func (m *modelFlags) flags() []cli.Flag {
	return []cli.Flag{m.flag(), stringFlag("base", "treat the model as a personal one, whose prior is this shared `MODEL`", &m.base)}
}

// open opens the model, which must exist unless it has a base.
func (m *modelFlags) open() (*models.File, error) {
	path, _, err := program.ModelPath(m.model)
	if err != nil {
		return nil, err
	}
	if m.base == "" {
		return openExisting(path)
	}
	base, err := openExisting(m.base)
	if err != nil {
		return nil, err
	}
	return models.OpenPersonal(path, base)
}

func openExisting(path string) (*models.File, error) {
	file, err := models.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noModelError(path)
	}
	return file, err
}

// A noModelError is the path of a model that does not exist.
type noModelError string

func (e noModelError) Error() string {
	return fmt.Sprintf("there is no model at %s: create it with chaff train, or name another with --model", string(e))
}

func (e noModelError) Unwrap() error { return fs.ErrNotExist }

// view opens the model and calls use with it, as it is at that moment.
func (m *modelFlags) view(use func(*classifier.Model) error) error {
	file, err := m.open()
	if err != nil {
		return err
	}
	return file.View(use)
}
