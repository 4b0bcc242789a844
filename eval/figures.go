package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chaff/chaff/classifier"
)

const histogramBars = 48

// A key names a style in a figure's legend.
type key struct{ style, name string }

// figure writes a plot that draw makes, between its heading and its caption.
func (p *page) figure(title, caption string, x, y axis, draw func(plot), keys ...key) {
	fmt.Fprintf(p.out, "<figure><h2>%s</h2><p class=\"legend\">", title)
	for _, k := range keys {
		fmt.Fprintf(p.out, `<span><i class="%s"></i><bdi>%s</bdi></span>`, k.style, escape(shorten(k.name, legendName)))
	}
	p.out.WriteString("</p>")
	plot{p.out, x, y}.render(title, draw)
	fmt.Fprintf(p.out, "<figcaption>%s</figcaption></figure>\n", escape(caption))
}

// rocFigure draws the curve of the class that the run detects, or else one for
// each class against the rest.
func (p *page) rocFigure() {
	type named struct {
		class string
		curve roc
	}
	var curves []named
	positive, fewest := p.run.positive(), point{1, 1} // the least errors short of none
	for _, c := range p.Classes {
		if c.Name != positive && (positive != "" || !p.shows(c.Name)) {
			continue
		}
		if curve := p.run.roc(c.Name); curve != nil {
			curves = append(curves, named{c.Name, curve})
			fewest = point{min(fewest.x, 1/float64(p.Documents-c.Documents)), min(fewest.y, 1/float64(c.Documents))}
		}
	}
	if curves == nil {
		return
	}
	slices.SortStableFunc(curves, func(a, b named) int { return cmp.Compare(a.curve.areaAbove(), b.curve.areaAbove()) })
	tip := func(n named) string {
		return fmt.Sprintf("%s: area %v", shorten(n.class, cellName), n.curve.areaAbove())
	}
	best, worst := curves[0], curves[len(curves)-1]
	x, y := logAxis("others taken for the class", fewest.x/2, 1, percentTick), logAxis("its own documents missed", fewest.y/2, 1, percentTick)
	caption := "The two errors at every cutoff, on log axes. Lower left is better, and an error of none lies on the edge."
	keys := []key{{"first", tip(best)}}
	switch {
	case p.Spam != nil:
		x.title, y.title, keys = "ham lost", "spam missed", append(keys, key{"second", "the verdicts given"})
	case len(curves) > 1:
		caption, keys = caption+" Each line is one class against the rest.", append(keys, key{"second", tip(worst)})
	}
	p.figure("ROC curve", caption, x, y, func(d plot) {
		if len(curves) > 1 {
			for _, n := range curves[1 : len(curves)-1] {
				d.line("faint", tip(n), n.curve...)
			}
			d.line("second", tip(worst), worst.curve...)
		}
		d.line("first", tip(best), best.curve...)
		if s := p.Spam; s != nil {
			d.dot("second", fmt.Sprintf("ham lost %v, spam missed %v", s.HamLost, s.SpamMissed), point{float64(s.HamLost.Rate), float64(s.SpamMissed.Rate)})
		}
	}, keys...)
}

// A histogram has two series of log odds, and the cutoffs that part them.
type histogram struct {
	title   string
	names   [2]string
	values  [2][]float64
	cutoffs []float64 // as probabilities, rising
}

func (p *page) histogram() histogram {
	settings, positive := p.run.learned.settings, p.run.positive()
	h := histogram{title: "log odds of " + shorten(positive, rowName), names: [2]string{"other classes", positive}}
	needed := p.run.model.Info().MinProbability
	least := max(needed, 0.5)
	switch {
	case positive == "":
		h = histogram{title: "log odds of the most probable class", names: [2]string{"right", "wrong"}, cutoffs: []float64{needed}}
	case p.Spam == nil:
		h.cutoffs = slices.Compact([]float64{1 - least, least})
	case slices.Equal(p.run.Classes, []string{classifier.Ham, classifier.Spam}):
		h.cutoffs = []float64{settings.HamCutoff, settings.SpamCutoff}
	default:
		h.cutoffs = []float64{settings.SpamCutoff}
	}
	if len(p.run.Classes) == 2 {
		h.names[0] = p.run.Classes[1-slices.Index(p.run.Classes, positive)]
	}
	for _, s := range p.run.Scores {
		series := 0
		if s.Truth == positive || positive == "" && s.Label != s.Truth {
			series = 1
		}
		h.values[series] = append(h.values[series], s.logOddsOf(cmp.Or(positive, s.Label)))
	}
	return h
}

func (p *page) scoreFigure() {
	h := p.histogram()
	all := slices.Sorted(slices.Values(slices.Concat(h.values[:]...)))
	outliers := len(all) / 200 // at each end, which would squeeze the rest
	x := linearAxis(h.title, min(all[outliers], logit(h.cutoffs[0])-1), max(all[len(all)-1-outliers], logit(slices.Max(h.cutoffs))+1), plainTick)
	var counts [2][histogramBars]int
	for series, values := range h.values {
		for _, v := range values {
			counts[series][min(int(x.along(v)*histogramBars), histogramBars-1)]++
		}
	}
	y := logAxis("documents", 1, float64(max(slices.Max(counts[0][:]), slices.Max(counts[1][:]))), plainTick)
	y.from = 0.6 // so that one document has a bar
	styles, width := [2]string{"first", "second"}, (x.to-x.from)/histogramBars
	caption := "How many documents got each score, on a log scale. Dashed lines are the cutoffs, marked with their probabilities. The outer bars include all beyond them."
	p.figure("Scores", caption, x, y, func(d plot) {
		for series, bars := range counts {
			for i, n := range bars {
				if from := x.from + float64(i)*width; n > 0 {
					d.bar(styles[series], fmt.Sprintf("%s: %d from %.1f to %.1f", h.names[series], n, from, from+width), from, from+width, float64(n))
				}
			}
		}
		for i, cutoff := range h.cutoffs {
			top, align := point{logit(cutoff), y.to}, "middle"
			if len(h.cutoffs) == 2 {
				align = [2]string{"end", "start"}[i]
			}
			d.line("dashed", "", point{top.x, y.from}, top)
			d.text(align+" title", point{d.place(top).x, frameTop - 6}, fmt.Sprintf("%.13g", cutoff))
		}
	}, key{styles[0], h.names[0]}, key{styles[1], h.names[1]})
}

func (p *page) reliabilityFigure() {
	c := p.Calibration
	from := min(c.Bins[0].From, 0.5)
	x := linearAxis("probability given to the label", float64(from), 1, percentTick)
	for _, b := range c.Bins {
		from = min(from, b.Observed.Low)
	}
	y := linearAxis("labels that were right", float64(from), 1, percentTick)
	caption := "Probabilities that mean what they say lie on the dashed line. Above it the model is too timid, and below it too sure. Calibration error: " + c.String() + "."
	p.figure("Reliability", caption, x, y, func(d plot) {
		corner := max(x.from, y.from)
		d.line("dashed", "", point{corner, corner}, point{1, 1})
		for _, b := range c.Bins {
			d.estimate(fmt.Sprintf("given %v, right ", b.Predicted), float64(b.Predicted), b.Observed)
		}
	}, key{"first", "observed, with its 95% credible interval"})
}

func (p *page) learningFigure(stages []stage) {
	if len(stages) == 0 {
		return
	}
	var curve []point
	lowest, highest := 1.0, 0.0
	for _, s := range stages {
		curve = append(curve, point{float64(s.learned), float64(s.errors.Rate)})
		lowest, highest = min(lowest, float64(cmp.Or(s.errors.Low, s.errors.Mean/2))), max(highest, float64(s.errors.High))
	}
	caption := "Models trained on ever more of the documents. If the line still falls at the right, more labelled documents will help."
	if p.Protocol == Online {
		caption = "The errors in each stretch of the run. If the line still falls at the right, more labelled documents will help."
	}
	x := logAxis("documents learned", max(1, curve[0].x), max(1, curve[len(curve)-1].x), plainTick)
	p.figure("Learning curve", caption, x, logAxis("labels that were wrong", lowest, highest, percentTick), func(d plot) {
		d.line("first", "", curve...)
		for _, s := range stages {
			d.estimate(fmt.Sprintf("after %d, wrong ", s.learned), float64(s.learned), s.errors)
		}
	}, key{"first", "errors, with their 95% credible interval"})
}
