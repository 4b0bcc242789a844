package eval

import (
	"bytes"
	"cmp"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/chaff/chaff/classifier"
)

// The page is written by hand, and all text in it goes through escape, because
// html/template would add to the start-up of every program that links eval.

//go:embed report.css
var styleSheet string

// maxShown is how many classes, the largest, get a curve, a place in the
// confusion matrix and a list of features.
const maxShown = 30

// The most characters of a class's name, by the room that there is for it.
const legendName, rowName, cellName, columnName = 48, 40, 30, 28

const maxRoomy = 5 // classes in a confusion matrix that has roomy cells

// The policy is a second guard: the page may run nothing and fetch nothing.
const pageHead = `<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%[1]s</title>
<style>
%[2]s</style></head>
<body><h1>%[1]s</h1>
<p class="lead">%[3]s</p>
`

type page struct {
	out *bytes.Buffer
	Metrics
	run   *Run
	shown []int // indexes of Classes, rising
}

// WriteReport writes the run as one HTML page that needs no other file and runs
// no script. The page quotes words and titles from the documents. Priors are as
// for Metrics. Its learning curve trains some smaller models.
func (r *Run) WriteReport(w io.Writer, priors ...classifier.Prior) error {
	metrics, err := r.Metrics(priors...)
	if err != nil {
		return err
	}
	stages, err := r.learningCurve()
	if err != nil {
		return err
	}
	p := &page{out: new(bytes.Buffer), Metrics: metrics, run: r, shown: largest(metrics.Classes)}
	features := make([][]classifier.Contribution, len(p.shown))
	err = inParallel(len(features), len(features), func(i int) (err error) {
		features[i], err = r.tellingFeatures(r.Classes[p.shown[i]])
		return err
	})
	if err != nil {
		return err
	}

	fmt.Fprintf(p.out, pageHead, "chaff evaluation", styleSheet, escape(r.Summary()))
	p.headlines()
	p.out.WriteString(`<div class="figures">`)
	p.rocFigure()
	p.scoreFigure()
	p.reliabilityFigure()
	p.learningFigure(stages)
	p.out.WriteString("</div>\n<div class=\"tables\">")
	p.classTable()
	p.confusionTable()
	p.out.WriteString("</div>\n")
	p.featureLists(features)
	p.suspectTable()
	p.out.WriteString("</body></html>\n")
	_, err = p.out.WriteTo(w)
	return err
}

// escape makes s safe as text and in a quoted attribute, and shows what cannot
// be seen, such as a character that turns the text round.
func escape(s string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, s))
}

func largest(classes []Class) []int {
	indexes := upTo(len(classes))
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(classes[b].Documents, classes[a].Documents) })
	return slices.Sorted(slices.Values(indexes[:min(len(indexes), maxShown)]))
}

func (p *page) shows(class string) bool {
	return slices.ContainsFunc(p.shown, func(i int) bool { return p.Classes[i].Name == class })
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		fmt.Fprintf(p.out, "<p class=\"note\">%s</p>\n", escape(note))
	}
}

func (p *page) card(name, value, detail string) {
	fmt.Fprintf(p.out, "<div><dt>%s</dt><dd><b>%s</b>%s</dd></div>\n", name, value, detail)
}

func (p *page) endCards() {
	p.out.WriteString("</dl>\n<p class=\"hint\">Ranges are 95% credible intervals.</p>\n")
}

func (p *page) headlines() {
	p.notes(p.Notes)
	rateCard := func(name string, r Rate) {
		p.card(name, r.Rate.String(), fmt.Sprintf("%d of %d<br>%v to %v", r.Count, r.Total, r.Low, r.High))
	}
	p.out.WriteString(`<dl class="cards">`)
	if p.Spam != nil {
		rateCard("Ham lost", p.Spam.HamLost)
		rateCard("Spam missed", p.Spam.SpamMissed)
	}
	if n := p.NewSenders; n != nil && n.Spam != nil {
		rateCard("Ham lost, new senders", n.Spam.HamLost)
		rateCard("Spam missed, new senders", n.Spam.SpamMissed)
	}
	p.card("Accuracy", p.Accuracy.String(), fmt.Sprintf("%d wrong<br>%v to %v", p.Errors.Count, 1-p.Errors.High, 1-p.Errors.Low))
	rateCard("Unsure", p.Unsure)
	if p.AreaAboveROC != nil {
		p.card("Area above ROC", p.AreaAboveROC.String(), "pairs ranked wrongly")
	} else {
		p.card("Macro F1", p.MacroF1.String(), "mean over the classes")
	}
	p.card("Log loss", fmt.Sprintf("%.4f", p.LogLoss), "nats a document")
	p.card("Calibration error", p.Calibration.Error.String(), "stated against observed")
	p.endCards()
}

// section starts a section that holds a table, with the given column headings.
func (p *page) section(title, hint, style string, headings ...string) {
	fmt.Fprintf(p.out, `<section><h2>%s</h2><p class="hint">%s</p><div class="scroll"><table class="%s"><tr>`, title, hint, style)
	for _, heading := range headings {
		fmt.Fprintf(p.out, `<th scope="col"><span>%s</span></th>`, escape(heading))
	}
	p.out.WriteString("</tr>\n")
}

func (p *page) endSection() { p.out.WriteString("</table></div></section>\n") }

// row writes a table's row, whose first cell is its heading.
func (p *page) row(heading string, cells ...string) {
	fmt.Fprintf(p.out, `<tr><th scope="row">%s</th>`, escape(heading))
	for _, cell := range cells {
		fmt.Fprintf(p.out, "<td>%s</td>", escape(cell))
	}
	p.out.WriteString("</tr>\n")
}

func (p *page) classTable() {
	p.section("Classes", "By the most probable class, whatever the verdict.", "numbers", "Class", "Documents", "Precision", "Recall", "F1")
	for _, c := range p.Classes {
		p.row(shorten(c.Name, rowName), fmt.Sprint(c.Documents), c.Precision.String(), c.Recall.String(), c.F1.String())
	}
	p.endSection()
	if p.AtPrior == nil {
		return
	}
	p.section("At your base rates", "How often each verdict would be right.", "numbers", "Verdict", "Base rate", "Precision", "From", "To")
	for _, a := range p.AtPrior {
		p.row(shorten(a.Class, rowName), a.BaseRate.String(), a.Precision.String(), a.Low.String(), a.High.String())
	}
	p.endSection()
}

func (p *page) confusionTable() {
	headings, hint, style := []string{""}, "Rows are true classes, and columns the most probable.", "matrix"
	for _, i := range p.shown {
		headings = append(headings, shorten(p.Classes[i].Name, columnName))
	}
	if len(p.shown) > maxRoomy {
		style += " dense"
	}
	if len(p.shown) < len(p.Classes) {
		hint += fmt.Sprintf(" Only the %d largest are shown.", maxShown)
	}
	p.section("Confusion matrix", hint, style, headings...)
	for row, truth := range p.shown {
		fmt.Fprintf(p.out, `<tr><th scope="row">%s</th>`, escape(headings[row+1]))
		for column, label := range p.shown {
			n, colour := p.Confusion[truth][label], "second"
			if n == 0 {
				p.out.WriteString(`<td class="none">0</td>`)
				continue
			} else if truth == label {
				colour = "first"
			}
			// The root keeps rare mistakes visible.
			strength := 6 + 54*math.Sqrt(float64(shareOf(n, p.Classes[truth].Documents)))
			fmt.Fprintf(p.out, `<td class="%s" style="--strength:%.0f%%" title="%s taken for %s">%d</td>`, colour, strength, escape(headings[row+1]), escape(headings[column+1]), n)
		}
		p.out.WriteString("</tr>\n")
	}
	p.endSection()
}

func (p *page) featureLists(lists [][]classifier.Contribution) {
	p.out.WriteString(`<section><h2>Most telling features</h2><p class="hint">The log odds that each adds to a document of the class, on average over a sample.</p><div class="features">`)
	for i, list := range lists {
		fmt.Fprintf(p.out, "<div><h3>%s</h3><ol>\n", escape(shorten(p.Classes[p.shown[i]].Name, rowName)))
		for _, c := range list {
			fmt.Fprintf(p.out, "<li style=\"--length:%.0f%%\"><bdi>%s</bdi><span>%.3f</span></li>\n", 100*c.LogOdds/list[0].LogOdds, escape(shorten(c.Feature, titleLength)), c.LogOdds)
		}
		p.out.WriteString("</ol></div>\n")
	}
	p.out.WriteString("</div></section>\n")
}

func (p *page) suspectTable() {
	if len(p.Mislabelled) == 0 {
		return
	}
	p.section("Most likely mislabelled", "The documents whose given class the model finds least probable.", "suspects", "Document", "Labelled", "Looks like", "Log odds", "Source")
	for _, s := range p.Mislabelled {
		p.row(s.Title, shorten(s.Truth, cellName), shorten(s.Label, cellName), fmt.Sprintf("%.1f", s.LogOdds), s.Source)
	}
	p.endSection()
}
