package cli

import (
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// listedFeatures is how many features are shown on each side.
const listedFeatures = 10

func explainCommand() *cli.Command {
	var (
		model  modelFlags
		input  sources
		priors []classifier.Prior
		asJSON bool
	)
	return &cli.Command{
		Usage:     "show why a document gets its verdict",
		UsageText: "chaff explain [--json] [--prior CLASS=P] [PATH]",
		Description: `Prints prior odds × Bayes factor = posterior odds, and the features that speak
most for and against the likeliest class. Their contributions are natural logs,
and add up to the log of the posterior odds.

Examples:
   chaff explain message.eml
   echo 'my invoice is wrong' | chaff explain -m tickets.chaff --json`,
		Flags: slices.Concat(model.flags(), []cli.Flag{boolFlag("json", "print JSON, with every known feature", &asJSON), priorFlag(&priors)}, input.flags()),
		Action: func(*cli.Context) error {
			return model.view(func(m *classifier.Model) error {
				var gap []string
				return each(input.read(m.Settings(), false), func(doc corpus.Document) (classifier.Explanation, error) {
					return m.Explain(doc.Document, priors...)
				}, func(doc corpus.Document, e classifier.Explanation) error {
					noteRow(doc)
					if asJSON {
						line, err := sourcedLine(doc.Source, e)
						if err == nil {
							_, err = os.Stdout.Write(line)
						}
						return err
					}
					lines := append(gap, explanationLines(doc.Source, e)...)
					gap = []string{""}
					return printLines(lines...)
				})
			})
		},
	}
}

func explanationLines(source string, e classifier.Explanation) []string {
	label := printable(e.Label)
	lines := []string{printable(source) + ": " + printable(e.Verdict())}
	if e.Reason() != "" {
		lines[0] += ", because " + e.Reason()
	}
	switch learned := printable(e.Learned.Label); {
	case e.Learned.Corrected:
		lines = append(lines, "The model has learned this very document as "+learned+", by a correction.")
	case e.Learned.Presumed:
		lines = append(lines, "The model has learned this very document as "+learned+", presumed from its folder.")
	case learned != "":
		lines = append(lines, "The model has learned this very document as "+learned+".")
	}
	if len(e.Probabilities()) < 2 {
		return lines
	}
	side := "for"
	if e.LogBayesFactor < 0 {
		side = "against"
	}
	lines = append(lines, "",
		fmt.Sprintf("prior odds %s × Bayes factor %s = posterior odds %s", oddsText(e.PriorLogOdds), oddsText(e.LogBayesFactor), oddsText(e.LogOdds())),
		fmt.Sprintf("The document is %s evidence %s %s, whose probability goes from %.4f to %.4f.",
			e.Strength(), side, label, 1/(1+math.Exp(-e.PriorLogOdds)), e.Probability(e.Label)))

	switch e.Text {
	case classifier.OpeningText:
		lines = append(lines, "Its opening decided: the text further down cannot vouch for it.")
	case classifier.DoubtfulText:
		lines = append(lines, "Text that may go unseen decided, such as hidden text or an attachment: that can accuse, but never vouch.")
	}

	row := func(logOdds float64, text string) { lines = append(lines, fmt.Sprintf("  %+9.3f  %s", logOdds, text)) }
	rest := e.Contributions
	for _, side := range [...]struct {
		title string
		sign  float64
	}{{"For", 1}, {"Against", -1}} {
		n := 0
		for ; n < min(listedFeatures, len(rest)) && side.sign*rest[n].LogOdds > 0; n++ {
			if n == 0 {
				lines = append(lines, "", side.title+" "+label+", in log odds:")
			}
			row(rest[n].LogOdds, printable(rest[n].Feature))
		}
		rest = slices.Clone(rest[n:])
		slices.Reverse(rest)
	}
	others := 0.0
	for _, c := range rest {
		others += c.LogOdds
	}
	lines = append(lines, "")
	row(others, fmt.Sprintf("%s (%d unknown ones add nothing)", plural(len(rest), "other feature"), e.Unknown))
	row(e.Baseline-e.Caution, "the baseline that every document gets")
	if e.Caution != 0 {
		row(e.Caution, "caution, for ham of kinds that the model has not met")
	}
	row(e.PriorLogOdds, "the prior")
	row(e.LogOdds(), "in all")
	return lines
}
