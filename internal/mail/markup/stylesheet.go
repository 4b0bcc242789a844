package markup

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/internal/mail"
)

// maxRule bounds the declarations kept for one selector, which are read again
// for each element that matches it.
const maxRule = 256

// rulesPerByte bounds the bytes of declarations that are applied for each byte
// of a page. Past it, what a class or ID does is in doubt.
const rulesPerByte = 16

// A stylesheet holds the rules of a page's style elements that select by one
// class or ID, which is how mail hides text when it does not do so inline.
type stylesheet struct {
	rules  map[uint64]rule
	paints bool // some rule sets a background, so inherited ones are in doubt
	budget int  // bytes of declarations that may still be applied
}

type rule struct {
	declarations []byte
	element      uint64 // the packed name of those that it selects, or 0 for all
	conditional  bool   // it is displayed on some screens or in some places only
}

func (s *stylesheet) reset(pageSize int) {
	clear(s.rules)
	s.paints, s.budget = false, rulesPerByte*pageSize
}

func (s *stylesheet) add(css []byte) {
	s.paints = s.paints || bytes.Contains(css, []byte("background"))
	nested := 0
	for len(css) > 0 {
		var selectors, declarations []byte
		selectors, css = cutByte(css, '{')
		nested = max(0, nested-bytes.Count(selectors, []byte("}")))
		if bytes.IndexByte(selectors, '@') >= 0 && !bytes.Contains(selectors, []byte("@font-face")) {
			nested++
			continue
		}
		declarations, css = cutByte(css, '}')
		for len(selectors) > 0 {
			var selector []byte
			selector, selectors = cutByte(selectors, ',')
			s.addRule(bytes.TrimSpace(selector), declarations, nested > 0)
		}
	}
}

func (s *stylesheet) addRule(selector, declarations []byte, conditional bool) {
	mark := bytes.LastIndexAny(selector, ".#")
	if mark < 0 {
		return
	}
	declarations = declarations[:min(len(declarations), maxRule)]
	conditional = conditional || bytes.ContainsAny(selector[:mark], ".#[:")
	if conditional && !bytes.Contains(declarations, []byte("display")) {
		return
	}
	if s.rules == nil {
		s.rules = map[uint64]rule{}
	}
	key := ruleKey(selector[mark], selector[mark+1:])
	start := mark
	for start > 0 && (isLetter(selector[start-1]) || selector[start-1]-'0' < 10) {
		start--
	}
	var buf [16]byte
	element := pack(mail.AppendLower(buf[:0], selector[start:mark]))
	s.rules[key] = rule{declarations, element, conditional || s.rules[key].conditional}
}

// apply applies the rules for a class or ID attribute, and reports whether
// the element's display depends on something that cannot be known here.
func (s *stylesheet) apply(l *look, element uint64, mark byte, names []byte) (conditional bool) {
	for len(names) > 0 && len(s.rules) > 0 {
		var name []byte
		name, names = cutByte(names, ' ')
		r := s.rules[ruleKey(mark, name)]
		if len(r.declarations) > s.budget {
			return true
		}
		s.budget -= len(r.declarations)
		if r.element == 0 || r.element == element {
			l.declare(r.declarations)
		}
		conditional = conditional || r.conditional
	}
	return conditional
}

func ruleKey(mark byte, name []byte) uint64 { return xxhash.Sum64(name) + uint64(mark) }
