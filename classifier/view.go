package classifier

import (
	"math"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// A spammer can add any amount of harmless text where nobody reads it: hidden, or
// below the pitch. So a message is scored by the text that is sure to be shown,
// and other views of it may accuse it but never vouch for it: each of its
// openings, and its start with any passage of its doubtful text.

// The texts that can decide a score.
const (
	ShownText    = "shown"    // all that is sure to be seen
	OpeningText  = "opening"  // the start of that
	DoubtfulText = "doubtful" // its start, and a passage that may go unseen
)

const (
	minOpening = 2 * store.Stretch // features in the shortest opening
	startSize  = store.Stretch     // features in the start that goes with a doubtful passage

	// A view counts only if its log odds of spam reach minAccusation, and the shown
	// text that it leaves out adds under maxLeftOut to them: if that leans to spam
	// too, nothing was vouching, and the whole is the better evidence.
	minAccusation = 3
	maxLeftOut    = 0.5
)

// A view is the features of a body that a score rests on.
type view struct {
	text     string
	sure     int // so many from the start
	from, to int // and these, which are doubtful
}

// A stretch sums up some of a body's features.
type stretch struct {
	features, known int
	lead            float64 // the evidence for spam less that for its closest rival, not yet scaled
}

func (a stretch) plus(b stretch) stretch {
	return stretch{a.features + b.features, a.known + b.known, a.lead + b.lead}
}

func (a stretch) less(b stretch) stretch {
	return stretch{a.features - b.features, a.known - b.known, a.lead - b.lead}
}

// scaled returns what a stretch, as a whole body, adds to the log odds of spam.
func (s *scorer) scaled(a stretch) float64 {
	return s.Sharpness * a.lead * s.scale(store.Body, float64(a.features), float64(a.known))
}

// scoreShown fills in the scores, leaves their evidence in s.evidence, and returns
// the view that gave them.
func (s *scorer) scoreShown(scores []float64, reading *store.Reading) view {
	body := reading.Features[store.Body]
	shown := view{text: ShownText, sure: len(body) - reading.Doubtful}
	s.weighHeader(reading)
	cells := s.weighBody(body[:shown.sure])
	s.score(scores, &s.evidence)
	spam, filters := s.Classes.Find(Spam)
	if !filters || len(scores) < 2 || reading.Opening+reading.Doubtful == 0 {
		return shown
	}

	// The worst of many views looks worse than it is, so it pays a margin.
	shownLead := s.Sharpness * leadOf(spam, s.evidence[store.Body].of)
	worst, lead := s.worstView(reading, cells, spam)
	gain := lead - shownLead - s.Method.ViewMargin
	if worst.text == "" || gain <= 0 || leadOf(spam, scores)+gain <= minAccusation {
		return shown
	}
	s.weighBody(s.featuresOf(worst, body))
	s.score(scores, &s.evidence)
	scores[spam] -= s.Method.ViewMargin
	return worst
}

// worstView returns the view whose evidence leans most to spam, and by how much.
// It is given the cells of the text that is shown.
func (s *scorer) worstView(reading *store.Reading, cells []store.Cell, spam int) (worst view, most float64) {
	body := reading.Features[store.Body]
	sure := len(body) - reading.Doubtful
	whole := &s.evidence[store.Body]
	shown := stretch{sure, int(whole.known), leadOf(spam, whole.of) / s.scale(store.Body, whole.features, whole.known)}
	consider := func(v view, kept, added stretch) {
		lead, leftOut := s.scaled(kept.plus(added)), s.scaled(shown.less(kept))
		if leftOut < maxLeftOut && (worst.text == "" || lead > most) {
			worst, most = v, lead
		}
	}
	var opening, start, passage, next stretch
	for opening.features < reading.Opening {
		next, cells = s.nextStretch(cells, opening.features, reading.Opening, spam)
		opening = opening.plus(next)
		if opening.features <= startSize {
			start = opening
		}
		if opening.features < sure && opening.features >= minOpening {
			consider(view{text: OpeningText, sure: opening.features}, opening, stretch{})
		}
	}
	cells = s.gather(&s.counts, body[sure:])
	for at := 0; at < reading.Doubtful; {
		if passage.lead < 0 { // no passage is the worse for starting with it
			passage = stretch{}
		}
		next, cells = s.nextStretch(cells, at, reading.Doubtful, spam)
		passage, at = passage.plus(next), at+next.features
		consider(view{DoubtfulText, start.features, sure + at - passage.features, sure + at}, start, passage)
	}
	return worst, most
}

// nextStretch sums up store.Stretch features from a position on, or as many as lie
// before the end. It returns the cells that follow.
func (s *scorer) nextStretch(cells []store.Cell, from, end, spam int) (stretch, []store.Cell) {
	end = min(end, from+store.Stretch)
	n, _ := slices.BinarySearch(cells, store.NewCell(end, 0, 0))
	sums, known := s.logLikelihoods(store.Body, store.Rows{Cells: cells[:n]})
	s.spare = s.contrast(s.spare[:0], sums, 1)
	return stretch{end - from, known, leadOf(spam, s.spare)}, cells[n:]
}

// leadOf returns by how much a class is ahead of its closest rival.
func leadOf(class int, of []float64) float64 {
	rival := math.Inf(-1)
	for c, x := range of {
		if c != class {
			rival = max(rival, x)
		}
	}
	return of[class] - rival
}

// featuresOf returns a view's features, which are valid until the next call.
func (s *scorer) featuresOf(v view, body []store.Feature) []store.Feature {
	s.viewed = append(append(s.viewed[:0], body[:v.sure]...), body[v.from:v.to]...)
	return s.viewed
}
