package cli

import (
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/store"
)

// classNamed returns the class that a label names among those of a model, or "".
func classNamed(documents map[string]int, label string) string {
	classes := slices.Sorted(maps.Keys(documents))
	if i := store.Match(classes, label); i >= 0 {
		return classes[i]
	}
	return ""
}

func renameClassCommand() *cli.Command {
	return editCommand(2, &cli.Command{
		Usage:       "rename a class, or merge it into another",
		UsageText:   "chaff rename-class OLD NEW",
		Description: "Example:\n   chaff rename-class junk spam",
	}, func(m *classifier.Model, names []string) error {
		return m.RenameClass(names[0], corpus.NormalLabel(names[1]))
	})
}

func removeClassCommand() *cli.Command {
	return editCommand(1, &cli.Command{
		Usage:       "forget all the documents of a class",
		UsageText:   "chaff remove-class NAME",
		Description: "Example:\n   chaff remove-class -m tickets.chaff hardware",
	}, func(m *classifier.Model, names []string) error { return m.RemoveClass(names[0]) })
}

func refitCommand() *cli.Command {
	return editCommand(0, &cli.Command{
		Usage:     "learn the model's documents afresh, now",
		UsageText: "chaff refit",
		Description: `A large model makes small changes in its counts, and refits once they add up. A
refit leaves no trace of forgotten documents, or of the order of learning.

Example:
   chaff refit -m tickets.chaff`,
	}, func(m *classifier.Model, _ []string) error {
		_, err := m.Refit()
		return err
	})
}

// editCommand completes a command that changes a model, and takes n arguments.
func editCommand(n int, command *cli.Command, change func(*classifier.Model, []string) error) *cli.Command {
	var model modelFlags
	command.Flags = model.flags()
	command.Action = func(c *cli.Context) error {
		if err := wantArgs(c, n); err != nil {
			return err
		}
		file, err := model.open()
		if err != nil {
			return err
		}
		var info classifier.Info
		err = file.Update(func(m *classifier.Model) error {
			err := change(m, c.Args().Slice())
			info = m.Info()
			return err
		})
		if err != nil {
			return err
		}
		return printLines("The model holds " + countsText(info.Documents) + ".")
	}
	return command
}
