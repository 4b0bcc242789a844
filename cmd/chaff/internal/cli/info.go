package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/models"
)

type infoJSON struct {
	Path      string         `json:"path"`
	Format    int            `json:"format"`
	Settings  settingsJSON   `json:"settings"`
	Documents map[string]int `json:"documents"`
	Features  int            `json:"features"`
	Size      int64          `json:"size"`
	Dropped   int            `json:"dropped"`
	Pending   int            `json:"pending"`
	Learned   time.Time      `json:"last_learning,omitzero"`
	Exported  bool           `json:"exported"`
	Replica   bool           `json:"replica"`
	Outdated  bool           `json:"outdated"`
	NarrowHam bool           `json:"narrow_ham"`
	Caution   float64        `json:"caution"`
	Ready     bool           `json:"ready"`
	Reason    string         `json:"reason,omitempty"`
}

type settingsJSON struct {
	Kind           string   `json:"kind"`
	Method         string   `json:"method"`
	Language       string   `json:"language"`
	Smoothing      float64  `json:"smoothing"`
	SpamCutoff     float64  `json:"spam_cutoff"`
	HamCutoff      float64  `json:"ham_cutoff"`
	MinProbability float64  `json:"min_probability"`
	MaxSize        int64    `json:"max_size"`
	TextColumns    []string `json:"text_columns,omitempty"`
}

func infoCommand() *cli.Command {
	var model modelFlags
	var asJSON bool
	return &cli.Command{
		Usage:       "describe the model",
		UsageText:   "chaff info [--json]",
		Description: "Example:\n   chaff info -m tickets.chaff",
		Flags:       append(model.flags(), boolFlag("json", "print JSON", &asJSON)),
		Action: func(c *cli.Context) error {
			file, err := model.open()
			if err = cmp.Or(wantArgs(c, 0), err); err != nil {
				return err
			}
			info, err := file.Info()
			if err != nil {
				return err
			}
			if !asJSON {
				return printLines(infoLines(info)...)
			}
			s := info.Settings
			return printJSON(infoJSON{
				info.Path, info.Format,
				settingsJSON{string(s.Kind), s.Method, s.Language, info.Smoothing, s.SpamCutoff, s.HamCutoff, info.MinProbability, s.MaxSize, textColumns(info)},
				info.Documents, info.Features, info.Size, info.Dropped, info.Pending, info.Learned,
				info.Exported, info.Replica, info.Outdated, info.NarrowHam, info.Caution, info.NotReady == "", info.NotReady,
			})
		},
	}
}

func infoLines(info models.Info) (lines []string) {
	row := func(name, value string) { lines = append(lines, fmt.Sprintf("%-14s %s", name, value)) }
	s := info.Settings
	format := fmt.Sprint(info.Format)
	switch {
	case info.Exported:
		format += ", exported: counts only"
	case info.Replica:
		format += fmt.Sprintf(", a replica at position %d", info.Position)
	}
	row("path", printable(info.Path))
	row("format", format)
	smoothing := fmt.Sprintf("%.3g", info.Smoothing)
	if s.Smoothing == 0 && !info.Outdated {
		smoothing += " (its own choice)"
	}
	row("settings", fmt.Sprintf("kind %s, method %s, language %s, smoothing %s", s.Kind, s.Method, cmp.Or(s.Language, "none"), smoothing))
	row("cutoffs", fmt.Sprintf("spam from %v, ham up to %v, other classes from %v", s.SpamCutoff, s.HamCutoff, info.MinProbability))
	if names := textColumns(info); len(names) > 0 {
		row("text columns", printable(strings.Join(names, ", ")))
	}
	row("documents", countsText(info.Documents))
	row("features", fmt.Sprint(info.Features))
	size := sizeText(info.Size) + " of at most " + sizeText(s.MaxSize)
	if info.Dropped > 0 {
		size += "; the cap has forgotten " + plural(info.Dropped, "document")
	}
	row("size", size)
	if !info.Learned.IsZero() {
		row("last learning", info.Learned.Format("2006-01-02 15:04:05 MST"))
	}
	if info.Pending > 0 {
		row("since a refit", plural(info.Pending, "change"))
	}
	if info.NarrowHam && info.NotReady == "" {
		row("ham", "narrow: "+narrowAdvice)
	}
	if info.Outdated {
		row("retraining", "would gain: an earlier release read its documents, so train it on them again")
	}
	if info.NotReady == "" {
		row("ready", "yes")
	} else {
		row("ready", "no: "+info.NotReady)
	}
	return lines
}

func textColumns(info models.Info) []string {
	return strings.FieldsFunc(info.Settings.TextColumns, func(r rune) bool { return r == '\t' })
}
