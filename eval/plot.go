package eval

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// The size of a plot, and where its frame lies, in SVG units.
const (
	plotWidth, plotHeight = 520, 350
	frameLeft, frameRight = 66, 498
	frameTop, frameBottom = 22, 302
)

// An axis maps values to a side of the frame. Those beyond it lie on its ends.
type axis struct {
	title    string
	from, to float64
	log      bool
	ticks    []float64
	format   func(float64) string
}

// along returns how far along the axis a value lies, from 0 to 1.
func (a axis) along(v float64) float64 {
	v = min(max(v, a.from), a.to)
	if a.log {
		return math.Log(v/a.from) / math.Log(a.to/a.from)
	}
	return (v - a.from) / (a.to - a.from)
}

// logAxis covers a range of positive values with round ticks.
func logAxis(title string, from, to float64, format func(float64) string) axis {
	const wideRange = 300 // from this ratio on, only powers of ten get ticks
	steps := []float64{1}
	if to/from < wideRange {
		steps = []float64{1, 2, 5}
	}
	a := axis{title: title, log: true, format: format}
	for power := int(math.Floor(math.Log10(from))); a.to < to || len(a.ticks) < 2; power++ {
		for _, step := range steps {
			if tick := step * math.Pow10(power); tick <= from || a.ticks == nil {
				a.from, a.to, a.ticks = tick, tick, []float64{tick}
			} else if a.to < to || len(a.ticks) < 2 {
				a.to, a.ticks = tick, append(a.ticks, tick)
			}
		}
	}
	if len(steps) == 1 { // a whole empty decade would waste the frame
		a.from, a.to = max(a.from, from/1.5), min(a.to, to*1.5)
		a.ticks = slices.DeleteFunc(a.ticks, func(tick float64) bool { return tick < a.from || tick > a.to })
	}
	return a
}

// linearAxis covers a range with about eight round ticks.
func linearAxis(title string, from, to float64, format func(float64) string) axis {
	rough := (to - from) / 8
	step := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{2, 2.5, 2} { // from 1 to 2, 5 and 10
		if step < 0.75*rough {
			step *= factor
		}
	}
	a := axis{title: title, format: format}
	for n := math.Floor(from/step + 1e-9); n <= math.Ceil(to/step-1e-9); n++ {
		a.ticks = append(a.ticks, n*step)
	}
	a.from, a.to = a.ticks[0], a.ticks[len(a.ticks)-1]
	return a
}

func plainTick(v float64) string {
	return strconv.FormatFloat(math.Round(v*1e6)/1e6, 'f', -1, 64)
}

func percentTick(v float64) string { return plainTick(100*v) + "%" }

// A plot draws in SVG. The style sheet gives each style its look.
type plot struct {
	out  *bytes.Buffer
	x, y axis
}

// render writes the axes, and over them the data that draw adds.
func (p plot) render(name string, draw func(plot)) {
	out, x, y := p.out, p.x, p.y
	fmt.Fprintf(out, `<svg viewBox="0 0 %d %d" role="img" aria-label="%s">`, plotWidth, plotHeight, escape(name))
	for _, v := range x.ticks {
		at := p.place(point{v, y.from})
		p.line("grid", "", point{v, y.from}, point{v, y.to})
		p.text("middle", point{at.x, at.y + 18}, x.format(v))
	}
	for _, v := range y.ticks {
		at := p.place(point{x.from, v})
		p.line("grid", "", point{x.from, v}, point{x.to, v})
		p.text("end", point{at.x - 7, at.y + 4}, y.format(v))
	}
	p.text("middle title", point{(frameLeft + frameRight) / 2, plotHeight - 8}, x.title)
	out.WriteString(`<g transform="rotate(-90)">`)
	p.text("middle title", point{-(frameTop + frameBottom) / 2, 13}, y.title)
	out.WriteString("</g>")
	draw(p)
	out.WriteString("</svg>\n")
}

// place turns values into SVG units.
func (p plot) place(v point) point {
	return point{frameLeft + p.x.along(v.x)*(frameRight-frameLeft), frameBottom - p.y.along(v.y)*(frameBottom-frameTop)}
}

// text writes at a place in SVG units.
func (p plot) text(style string, at point, s string) {
	fmt.Fprintf(p.out, `<text class="%s" x="%.1f" y="%.1f">%s</text>`, style, at.x, at.y, escape(s))
}

// line joins values, leaving out steps too small to see.
func (p plot) line(style, tip string, values ...point) {
	fmt.Fprintf(p.out, `<polyline class="%s" points="`, style)
	const minStep = 0.7 // SVG units
	var last point
	for i, v := range values {
		if at := p.place(v); i == len(values)-1 || math.Abs(at.x-last.x)+math.Abs(at.y-last.y) >= minStep {
			fmt.Fprintf(p.out, "%.1f,%.1f ", at.x, at.y)
			last = at
		}
	}
	p.finish("polyline", tip)
}

func (p plot) dot(style, tip string, v point) {
	at := p.place(v)
	fmt.Fprintf(p.out, `<circle class="%s" r="4" cx="%.1f" cy="%.1f`, style, at.x, at.y)
	p.finish("circle", tip)
}

// bar fills the area under a value, from one x to another.
func (p plot) bar(style, tip string, from, to, value float64) {
	left, right := p.place(point{from, value}), p.place(point{to, value})
	fmt.Fprintf(p.out, `<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f`, style, left.x, left.y, right.x-left.x, frameBottom-left.y)
	p.finish("rect", tip)
}

// finish closes an element's last attribute, and then the element.
func (p plot) finish(element, tip string) {
	if tip == "" {
		p.out.WriteString(`"/>`)
		return
	}
	fmt.Fprintf(p.out, `"><title>%s</title></%s>`, escape(tip), element)
}

// estimate draws a rate with its credible interval.
func (p plot) estimate(tip string, x float64, r Rate) {
	p.line("interval", "", point{x, float64(r.Low)}, point{x, float64(r.High)})
	p.dot("first", tip+r.String(), point{x, float64(r.Rate)})
}
