package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/chaff/chaff/eval"
)

// maxMatrix is the most classes whose confusion matrix is printed whole. Past
// it, as many of the commonest mistakes are.
const maxMatrix = 10

// metricsLines sets out an evaluation for the terminal.
func metricsLines(m eval.Metrics) []string {
	var figures [][]string
	if m.Spam != nil {
		figures = spamFigures(*m.Spam)
	}
	figures = append(figures, []string{"Accuracy", m.Accuracy.String()})
	if m.Top != nil {
		figures = append(figures, []string{fmt.Sprintf("Top-%d accuracy", m.Top.N), m.Top.Accuracy.String()})
	}
	figures = append(figures, []string{"Errors", m.Errors.String()}, []string{"Unsure", m.Unsure.String()})
	if m.AreaAboveROC != nil {
		figures = append(figures, []string{"Area above ROC", m.AreaAboveROC.String()})
	}
	figures = append(figures, []string{"Macro F1", m.MacroF1.String()}, []string{"Log loss", fmt.Sprintf("%.4f", m.LogLoss)},
		[]string{"Calibration error", m.Calibration.String()})

	if n := m.NewSenders; n != nil {
		figures = append(figures, []string{"", ""}, []string{"From new senders", "in folds that hold out whole senders"})
		if n.Spam != nil {
			figures = append(figures, []string{"  ham lost", n.Spam.HamLost.String()}, []string{"  spam missed", n.Spam.SpamMissed.String()})
		}
		figures = append(figures, []string{"  errors", n.Errors.String()})
	}

	classes := [][]string{{"Class", "documents", "precision", "recall", "F1"}}
	for _, c := range m.Classes {
		classes = append(classes, []string{c.Name, strconv.Itoa(c.Documents), c.Precision.String(), c.Recall.String(), c.F1.String()})
	}
	atPrior := [][]string{{"Verdict", "base rate", "precision", "from", "to"}}
	for _, a := range m.AtPrior {
		atPrior = append(atPrior, []string{a.Class, a.BaseRate.String(), a.Precision.String(), a.Low.String(), a.High.String()})
	}
	lines := slices.Concat(setupLines(m.Setup), columns("ll", figures), columns("lr", classes), columns("lr", atPrior), confusionLines(m))
	if len(m.Mislabelled) > 0 {
		lines = append(lines, "", "Most likely mislabelled:")
	}
	for _, s := range m.Mislabelled {
		lines = append(lines, printable(fmt.Sprintf("  %s: labelled %s, looks like %s (log odds %.1f)", s.Source, s.Truth, s.Label, s.LogOdds)))
		if s.Title != "" {
			lines = append(lines, "      "+printable(s.Title))
		}
	}
	return lines
}

func setupLines(s eval.Setup) []string {
	lines := []string{s.Summary()}
	for _, note := range s.Notes {
		lines = append(lines, printable(note))
	}
	return lines
}

func spamFigures(s eval.Spam) [][]string {
	return [][]string{
		{"Spam cutoff", strconv.FormatFloat(s.SpamCutoff, 'f', -1, 64)},
		{"Ham lost", s.HamLost.String()},
		{"Spam missed", s.SpamMissed.String()},
	}
}

func confusionLines(m eval.Metrics) []string {
	if len(m.Classes) <= maxMatrix {
		rows := [][]string{{`Truth \ label`}}
		for truth, counts := range m.Confusion {
			row := []string{m.Classes[truth].Name}
			for _, n := range counts {
				row = append(row, strconv.Itoa(n))
			}
			rows[0] = append(rows[0], row[0])
			rows = append(rows, row)
		}
		return columns("lr", rows)
	}
	type mistake struct{ truth, label, n int }
	var mistakes []mistake
	for truth, counts := range m.Confusion {
		for label, n := range counts {
			if n > 0 && label != truth {
				mistakes = append(mistakes, mistake{truth, label, n})
			}
		}
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return cmp.Compare(b.n, a.n) })
	rows := [][]string{{"Most confused", "taken for", "documents"}}
	for _, x := range mistakes[:min(len(mistakes), maxMatrix)] {
		rows = append(rows, []string{m.Classes[x.truth].Name, m.Classes[x.label].Name, strconv.Itoa(x.n)})
	}
	return columns("llr", rows)
}

// columns lines up a table under a blank line, unless it has only a heading.
// Align has l or r for each column, and its last letter holds for the rest.
func columns(align string, rows [][]string) []string {
	if len(rows) < 2 {
		return nil
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(printable(cell)))
		}
	}
	lines := []string{""}
	for _, row := range rows {
		var cells []string
		for i, cell := range row {
			width := widths[i]
			if align[min(i, len(align)-1)] == 'l' {
				width = -width
			}
			cells = append(cells, fmt.Sprintf("%*s", width, printable(cell)))
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return lines
}
