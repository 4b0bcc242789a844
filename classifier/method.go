package classifier

import (
	"math"

	"github.com/chaff/chaff/tokenize"
)

// A method is a setting of the one engine. docs/method.md explains each value
// and the measurements that chose it.
type method struct {
	textbook  bool
	unit      float64 // the stored count that stands for 1
	smoothing float64 // the default

	zones   [tokenize.Zones]zoneMethod
	unknown float64 // how much an unknown feature counts towards a zone's length
	share   float64 // weight in a score of the log of a class's share of weights

	// Learning.
	noise   float64 // the share of a batch's labels that are taken to be wrong
	joint   float64 // how much of the other zone's evidence a zone learns against
	growth  float64 // how fast learning turns from counting to discriminating
	length  float64 // the power of its length by which a document's weight falls
	sharp   float64 // Sharpness before there is data to fit it
	outlier float64 // the share of labels that calibration disregards
	shifts  bool    // calibration also fits a Shift, since share is too small to be the prior
}

// A zoneMethod scales a zone's sum by gain/(length+offset), and multiplies its
// smoothing.
type zoneMethod struct{ gain, offset, smoothing float64 }

// Constants of all default methods.
const (
	headerWeight = 0.55 // of the header's evidence in a score
	headerBound  = 2.7  // the most log odds that it can give, before Sharpness

	minWeight      = 0.01 // less is not added
	maxRivals      = 4    // classes that one document counts against
	typicalLength  = 300  // features in a zone whose weight is not scaled
	lengthOffset   = 20
	extraWeight    = 0.5 // the most that one correction adds
	extraSteps     = 5   // in which it is added
	maxCorrections = 20  // that count for one document
)

func methodFor(s Settings) method {
	switch {
	case s.Method == Textbook:
		return method{textbook: true, unit: 1, smoothing: 1, sharp: 1, zones: [...]zoneMethod{{smoothing: 1}, {smoothing: 1}}}
	case s.Kind == tokenize.Text:
		return method{
			unit: 256, smoothing: 0.9,
			zones: [...]zoneMethod{{16.5, 25, 1}, {16.5, 25, 1}},
			share: 0.8, growth: 0.35, length: 1.0 / 3, sharp: 1.5, outlier: 0.02,
		}
	}
	return method{
		unit: 256, smoothing: 0.09,
		zones:   [...]zoneMethod{tokenize.Body: {9, 20, 1}, tokenize.Header: {8.6, 80, 0.2}},
		unknown: 1, share: 0.2,
		noise: 0.25, joint: 0.45, growth: 0.17, length: 0.5, sharp: 1.8, outlier: 0.25, shifts: true,
	}
}

// scale returns the factor of a zone's summed log likelihood. Dividing by the
// length keeps a long document from buying certainty with correlated words.
func (m *method) scale(zone tokenize.Zone, features, known int) float64 {
	if m.textbook {
		return 1
	}
	z := m.zones[zone]
	return z.gain / (float64(known) + m.unknown*float64(features-known) + z.offset)
}

// bounded weighs a header's evidence for a class, so that no header can outvote
// a clear body.
func bounded(evidence float64) float64 {
	return headerBound / 2 * math.Tanh(evidence*headerWeight*2/headerBound)
}

// temper returns the factor of the evidence by which a document's surprise is
// judged. With few documents a class it is small, so that all are counted
// about alike, which is the better estimate from little data.
func (m *method) temper(documents, classes int) float64 {
	return math.Pow((float64(documents)/float64(classes)+10)/1000, m.growth)
}

// surprise returns how much a document whose label had probability p should be
// counted: the probability of the label after seeing it, less that before.
func surprise(p, noise float64, classes int) float64 {
	if noise == 0 {
		return 1 - p
	}
	right := p * (1 - noise)
	return right/(right+(1-p)*noise/float64(classes-1)) - p
}

// lengthFactor makes the features of a short document count for more.
func (m *method) lengthFactor(features int) float64 {
	return math.Pow(typicalLength/float64(features+lengthOffset), m.length)
}

// columns returns the width of the table. Column c counts for class c. With
// more than two classes, column classes+c counts against it; with two, that is
// the other's column.
func (m *method) columns(classes int) int {
	if m.textbook || classes <= 2 {
		return classes
	}
	return 2 * classes
}
