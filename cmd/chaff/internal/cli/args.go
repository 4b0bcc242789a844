package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// splitCommand finds the subcommand, which --model may precede.
func splitCommand(args []string) (name string, rest []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-m" || arg == "--model":
			i++
		case !isFlag(arg):
			return arg, slices.Delete(slices.Clone(args), i, i+1)
		}
	}
	return "", args
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// arrange rewrites a subcommand's arguments for a parser that stops at the
// first path and gives a flag one value. Flags may follow paths, and the paths
// that directly follow a flag such as --spam are all its values, so that it
// labels every file that the shell expands. To keep sources in order, a
// command that has the hidden flag --path gets its bare paths through that.
// One that has the hidden flag --piped gets through that the label of a --ham or
// --spam with no path.
func arrange(command *cli.Command, args []string) ([]string, error) {
	takesValue := map[string]bool{}
	for _, f := range command.Flags {
		_, isBool := f.(*cli.BoolFlag)
		for _, name := range f.Names() {
			takesValue[name] = !isBool
		}
	}
	bare := ""
	if takesValue["path"] {
		bare = "--path="
	}
	var flags, paths []string
	prefix, onlyPaths := bare, false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--" && !onlyPaths:
			onlyPaths = true
			continue
		case (onlyPaths || !isFlag(arg)) && prefix == "":
			paths = append(paths, arg)
			continue
		case onlyPaths || !isFlag(arg):
			flags = append(flags, prefix+arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		prefix = bare
		if !takesValue[name] {
			flags = append(flags, arg)
			continue
		}
		if !hasValue && takesValue["piped"] && (name == "ham" || name == "spam") && !beginsWithPath(args[i+1:], takesValue) {
			flags = append(flags, "--piped="+name)
			continue
		}
		if !hasValue {
			i++
			if i == len(args) || strings.HasPrefix(args[i], "--") {
				return nil, fmt.Errorf("%s needs a value: see chaff help %s", arg, command.Name)
			}
			value = args[i]
		}
		flags = append(flags, "--"+name+"="+value)
		switch class, _, _ := strings.Cut(value, "="); name {
		case "ham", "spam", "test":
			prefix = "--" + name + "="
		case "class":
			prefix = "--class=" + class + "="
		}
	}
	if len(paths) > 0 {
		flags = append(append(flags, "--"), paths...)
	}
	return flags, nil
}

// beginsWithPath reports whether the first of args can be a flag's path. That may
// begin with one hyphen, unless it is the name of one of the flags.
func beginsWithPath(args []string, flags map[string]bool) bool {
	if len(args) == 0 || strings.HasPrefix(args[0], "--") {
		return false
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(args[0], "-"), "=")
	_, isKnown := flags[name]
	return !isFlag(args[0]) || !isKnown
}

// A setter is a flag's value that is handed to a function.
type setter func(string) error

func (s setter) Set(value string) error { return s(value) }
func (s setter) String() string         { return "" }

// valueFlag returns a flag that calls set each time that it is given.
func valueFlag(name, usage string, set setter) *cli.GenericFlag {
	return &cli.GenericFlag{Name: name, Usage: usage, Value: set}
}

// countFlag returns a flag for a whole number that is at least least.
func countFlag(name, usage string, least int, to *int) cli.Flag {
	return valueFlag(name, usage, func(value string) (err error) {
		if *to, err = strconv.Atoi(value); err != nil || *to < least {
			return fmt.Errorf("give a number from %d up", least)
		}
		return nil
	})
}

func boolFlag(name, usage string, to *bool) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Destination: to, DisableDefaultText: true}
}

func stringFlag(name, usage string, to *string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Destination: to}
}

// wantArgs checks the number of a command's arguments.
func wantArgs(c *cli.Context, n int) error {
	if c.NArg() != n {
		return fmt.Errorf("usage: %s", c.Command.UsageText)
	}
	return nil
}
