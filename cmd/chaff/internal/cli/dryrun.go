package cli

import (
	"fmt"

	"github.com/chaff/chaff/corpus"
)

// printDryRun prints the overview's lines, and then what learning would change.
func (t *trainer) printDryRun(lines []string) error {
	const ending = "Nothing was learned: this was a dry run."
	if t.batch.Len() == 0 {
		return t.say(append(lines, ending)...)
	}
	report, changes, err := t.batch.Try()
	if err != nil {
		return err
	}
	t.reportConflicts(report.Conflicts)
	if t.batch.IsCorrection() {
		t.warnOfNewClass()
	}
	var moves []string
	added := newOverview(new(corpus.Options))
	for _, c := range changes {
		switch {
		case c.Correction:
			moves = append(moves, fmt.Sprintf("Would correct %s to %s.", printable(c.Source), printable(c.To)))
		case c.From != "":
			moves = append(moves, fmt.Sprintf("Would move %s from %s to %s.", printable(c.Source), printable(c.From), printable(c.To)))
		default:
			added.add(origin{place: c.Place, label: c.To}, 1)
		}
	}
	if report.Known+report.Moved+report.Kept > 0 && len(added.order) > 0 {
		lines = append(append(lines, "Of those, these would be new:"), added.lines()...)
	}
	lines = append(lines, moves[:min(len(moves), maxListed)]...)
	if len(moves) > maxListed {
		lines = append(lines, fmt.Sprintf("Would move %d more.", len(moves)-maxListed))
	}
	counts := fmt.Sprintf("There would be %d new, %d known, %d moved", report.New, report.Known, report.Moved)
	if report.Withdrawn > 0 {
		counts += fmt.Sprintf(", %d withdrawn", report.Withdrawn)
	}
	return t.say(append(lines, counts+".", ending)...)
}
