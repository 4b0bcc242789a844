package markup

import (
	"bytes"
	"slices"

	"github.com/chaff/chaff/internal/mail"
)

// Limits on a page's style sheets. Past one, all of its text is in doubt.
const (
	maxNames   = 1 << 15 // in the selectors of rules that may hide text
	maxNesting = 8       // of rules
)

// A stylesheet holds the rules that may bear on whether text is seen.
type stylesheet struct {
	rules      []rule
	names      []name // the first stands for every element
	index      map[uint64]nameID
	recent     [256]indexEntry // answers of index, also those that are 0
	ids        []nameID        // of the selectors
	attributes bool            // some name is that of an attribute
	unknown    bool            // it has rules that cannot be read here
	excess     bool            // it is past a limit

	unescaped, query []byte
}

type rule struct {
	selector
	style
	next int32 // the number of the next rule that is filed under the same name
}

// A name is a tag, class, ID or attribute that some selector asks for.
type name struct {
	rules int32 // the number, from 1, of the first rule filed under it
	open  int32 // how many open elements have it
}

type nameID int32

type indexEntry struct {
	key uint64
	id  nameID
}

func (s *stylesheet) reset() {
	if s.index == nil {
		s.index = map[uint64]nameID{}
	}
	clear(s.index)
	s.rules, s.names, s.ids = s.rules[:0], append(s.names[:0], name{}), s.ids[:0]
	clear(s.recent[:])
	s.attributes, s.unknown, s.excess = false, false, false
}

func (s *stylesheet) intern(key uint64) nameID {
	id := s.find(key)
	if id == 0 && len(s.names) <= maxNames {
		id = nameID(len(s.names))
		s.index[key], s.names = id, append(s.names, name{})
		s.recent[slotOf(key, len(s.recent))].id = id
	}
	return id
}

// find returns the ID of the name with a key, or 0 if no selector asks for it.
func (s *stylesheet) find(key uint64) nameID {
	e := &s.recent[slotOf(key, len(s.recent))]
	if e.key != key {
		*e = indexEntry{key, s.index[key]}
	}
	return e.id
}

// A scope is what the rules around a rule mean for it.
type scope struct {
	depth   int
	certain bool // it applies for every reader
	dark    bool // it applies only in dark mode
}

// add reads a list of rules.
func (s *stylesheet) add(c *compiler, css []byte, in scope) {
	for len(css) > 0 && !s.excess {
		css = skipBlank(css)
		if bytes.HasPrefix(css, []byte("<!--")) || bytes.HasPrefix(css, []byte("-->")) {
			css = bytes.TrimPrefix(bytes.TrimPrefix(css, []byte("<!--")), []byte("-->"))
			continue
		}
		atRule := bytes.HasPrefix(css, []byte("@"))
		ender := byte('{')
		if atRule || in.depth > 0 {
			ender = ';'
		}
		i := indexCSS(css, '{', ender)
		prelude := css[:i]
		if i == len(css) || css[i] == ';' {
			s.unknown = s.unknown || atRule && isEmbedded(prelude)
			in.certain = in.certain && !mail.HasPrefixFold(prelude, "@namespace")
			css = css[min(i+1, len(css)):]
			continue
		}
		var body []byte
		body, css = cutCSS(css[i+1:], '}')
		switch {
		case in.depth == maxNesting:
			s.excess = true
		case atRule:
			s.addConditional(c, prelude, body, in)
		default:
			s.addRule(c, prelude, body, in)
		}
	}
}

// isEmbedded reports whether a reference is to something that the message
// itself holds. Readers do not fetch style sheets from anywhere else.
func isEmbedded(reference []byte) bool {
	return containsFold(reference, []byte("data:")) || containsFold(reference, []byte("cid:"))
}

func (s *stylesheet) addConditional(c *compiler, prelude, body []byte, in scope) {
	s.query = slices.DeleteFunc(appendValue(s.query[:0], prelude), isSpace)
	switch string(s.query) {
	case "@mediaprint", "@mediaonlyprint":
		return
	case "@media(prefers-color-scheme:dark)", "@mediascreenand(prefers-color-scheme:dark)", "@mediaonlyscreenand(prefers-color-scheme:dark)":
		in.dark = true
	}
	s.add(c, body, scope{depth: in.depth + 1, dark: in.dark})
}

func (s *stylesheet) addRule(c *compiler, selectors, body []byte, in scope) {
	declared := c.compile(body)
	if bytes.IndexByte(body, '{') >= 0 && indexCSS(body, '{', '{') < len(body) { // nested rules
		declared.traits |= obscured
		s.add(c, body, scope{depth: in.depth + 1, dark: in.dark})
	}
	if in.dark {
		// Its colours go with one another and with the reader's own, not with the page's.
		declared.settings = slices.DeleteFunc(declared.settings, func(s setting) bool { return s.quantity <= paper })
		declared.traits &^= painted | pictured
	}
	if len(declared.settings) == 0 && declared.traits == 0 {
		return
	}
	first, exact := len(s.rules), in.certain && !bytes.HasSuffix(trimSpace(selectors), []byte(","))
	for len(selectors) > 0 && !s.excess {
		var css []byte
		css, selectors = cutCSS(selectors, ',')
		sel, ok := s.parseSelector(css)
		exact = exact && ok && sel.exact
		if ok {
			s.file(rule{selector: sel, style: declared})
		}
		s.excess = len(s.ids)+len(s.rules) > maxNames
	}
	// Browsers drop a rule if they reject any one of its selectors.
	for i := first; i < len(s.rules); i++ {
		s.rules[i].exact = exact
	}
}

// file files a rule under the last name that it needs of an element.
func (s *stylesheet) file(r rule) {
	n := &s.names[0]
	if len(r.own) > 0 {
		n = &s.names[r.own[len(r.own)-1]]
	}
	r.next = n.rules
	s.rules = append(s.rules, r)
	n.rules = int32(len(s.rules))
}

// mayMatch reports whether a rule may match an element with the names own,
// which follows one with the names previous.
func (s *stylesheet) mayMatch(r *rule, own, previous []nameID) bool {
	for _, id := range r.above {
		if s.names[id].open == 0 {
			return false
		}
	}
	return containsAll(own, r.own) && containsAll(previous, r.previous)
}

func containsAll(have, want []nameID) bool {
	for _, id := range want {
		if !slices.Contains(have, id) {
			return false
		}
	}
	return true
}
