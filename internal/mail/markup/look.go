package markup

// What is taken to be legible.
const (
	minContrast   = 40 // in luma: #d8d8d8 on white is too faint
	minFont       = 6  // pixels
	minLineHeight = 3  // pixels; below it the lines are one smear
)

// A span holds every value that something may have.
type span struct{ low, high float32 }

func exactly(n float32) span { return span{n, n} }

func (s span) union(t span) span { return span{min(s.low, t.low), max(s.high, t.high)} }

// A quantity is something that an element passes on to those inside it, and
// that they can change back.
type quantity uint8

const (
	ink      quantity = iota // the luma of the text
	inkAlpha                 // how opaque the text's colour is
	paper                    // the luma of what lies behind it
	opacity
	fontSize
	lineHeight
	quantities
)

// A traits is a set of things that some style may do to an element. No other
// style takes one back.
type traits uint16

const (
	gone     traits = 1 << iota // it takes up no room
	obscured                    // it is not drawn, or drawn in a way that is not followed here
	withheld                    // it is of a kind that is not shown, or not by every reader
	clipping                    // what overflows it is cut off
	bounded                     // its text may not fit in it
	flat                        // no text fits in it
	shifted                     // it is moved far, if it is positioned
	positioned
	floating  // it lies over the rest of the page
	painted   // it has a background
	pictured  // its background is no plain colour
	displayed // it has a display other than none
	overriding
	rightToLeft

	unseen = gone | obscured | withheld
)

// A look is all that decides whether an element's text is seen.
type look struct {
	values [quantities]span
	traits traits // those that reach the elements inside
}

var plainLook = look{values: [quantities]span{
	ink: exactly(0), inkAlpha: exactly(1), paper: exactly(255), opacity: exactly(1),
	fontSize: exactly(usualFont), lineHeight: exactly(usualFont),
}}

// legible reports whether text is sure to be seen.
func (l *look) legible() bool {
	v := &l.values
	contrast := max(v[ink].low-v[paper].high, v[paper].low-v[ink].high)
	return l.traits&unseen == 0 && contrast*v[inkAlpha].low*v[opacity].low >= minContrast &&
		v[fontSize].low >= minFont && v[lineHeight].low >= minLineHeight
}

// takesRoom reports whether text is sure to part its neighbours, seen or not.
func (l *look) takesRoom() bool { return l.traits&gone == 0 && l.values[fontSize].low >= minFont }

func (l *look) reversed() bool { return l.traits&(overriding|rightToLeft) == overriding|rightToLeft }

// A setting gives a quantity a value: own, plus a share of the parent's.
type setting struct {
	own       span
	share     float32
	quantity  quantity
	certain   bool // every browser accepts it
	important bool
}

// A style is what a list of declarations means for a look.
type style struct {
	settings []setting
	traits   traits
}

// An origin is where a style comes from. Later ones outrank earlier ones.
type origin uint8

const (
	fromBrowser origin = 1 + iota
	fromAttribute
	fromRule
	fromInline
	origins = fromInline // is added to the rank of an important setting
)

// A match is a style that may apply to an element.
type match struct {
	style
	origin  origin
	certain bool
}

func (m *match) rank(s *setting) origin {
	if s.important {
		return m.origin + origins
	}
	return m.origin
}

// apply turns the look around an element into its own, and returns all of its traits.
//
// Rules are not ranked among themselves. A quantity may have any value that is
// not outranked by one that certainly applies.
func (l *look) apply(matches []match) (own traits) {
	var floor [quantities]origin
	for i := range matches {
		m := &matches[i]
		own |= m.traits
		for j := range m.settings {
			if s := &m.settings[j]; m.certain && s.certain {
				floor[s.quantity] = max(floor[s.quantity], m.rank(s))
			}
		}
	}
	outer := *l
	var replaced [quantities]bool
	for i := range matches {
		m := &matches[i]
		for j := range m.settings {
			s := &m.settings[j]
			q := s.quantity
			if m.rank(s) < floor[q] {
				continue
			}
			const huge = 1e6 // keeps every product finite
			value := span{min(s.own.low+s.share*outer.values[q].low, huge), min(s.own.high+s.share*outer.values[q].high, huge)}
			if floor[q] == 0 || replaced[q] {
				value = value.union(l.values[q])
			}
			l.values[q], replaced[q] = value, true
		}
	}
	if own != 0 {
		l.adopt(own, &outer)
	}
	return own
}

// adopt works out what an element's traits mean together.
func (l *look) adopt(own traits, outer *look) {
	l.traits |= own & (unseen | clipping | overriding | rightToLeft)
	switch {
	case own&floating != 0, own&flat != 0 && l.traits&clipping != 0:
		l.traits |= gone
	case own&bounded != 0 && own&clipping != 0, own&shifted != 0 && own&positioned != 0:
		l.traits |= obscured
	}
	switch {
	case own&pictured != 0:
		l.values[paper] = anyLuma
	case own&flat != 0: // the text overflows the background
		l.values[paper] = l.values[paper].union(outer.values[paper])
	}
}
