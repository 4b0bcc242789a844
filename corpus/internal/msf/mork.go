package msf

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An index is written in Mork, a text that is read as a series of changes:
//
//	< <(a=c)> (88=flags) >      names a column or a scope, by a number in hex
//	< (D0=81) >                 names a value
//	[5:^80 (^88^D0) (^89=1)]    sets cells of row 5 in scope 80; "[-5" empties it first
//	{1:^80 {...} 5 [6 ...] -7}  adds rows to table 1, and takes 7 out; "{-1" empties it first
//	@$${2A{@ ... @$$}2A}@       a transaction, which counts only if it ends so
//
// In a value, "\" quotes the next byte or joins two lines, and "$E9" is a byte.

const (
	magic      = `// <!-- <mdb:mork:z v="1.4"/> -->`
	groupMark  = "@$$" // is in no value, since "$" is quoted there
	delimiters = " \t\r\n()[]{}<>=^:!"
)

// A key identifies a row or a table.
type key struct {
	scope string
	id    uint64
}

// A row has the wanted cells, by their columns.
type row [len(columnNames)]string

// A database is what a Mork file comes to.
type database struct {
	rows   map[key]row
	tables map[key]map[key]bool
}

// A parser applies a text to a database. After an error it has no more text.
type parser struct {
	database
	names, values map[uint64]string
	rest          string
	err           error
}

func parseMork(text string) (database, error) {
	if !strings.HasPrefix(text, magic) {
		return database{}, errors.New("it is not in Mork 1.4")
	}
	p := parser{
		database: database{map[key]row{}, map[key]map[key]bool{}},
		names:    map[uint64]string{}, values: map[uint64]string{}, rest: text,
	}
	for p.peek() != 0 {
		switch {
		case p.accept('<'):
			p.dictionary()
		case p.accept('['):
			p.row("")
		case p.accept('{'):
			p.table()
		default:
			p.group()
		}
	}
	if p.rest != "" {
		p.fail()
	}
	return p.database, p.err
}

func (p *parser) fail() {
	if p.err == nil {
		p.err = fmt.Errorf("it is damaged, %d bytes before its end", len(p.rest))
	}
	p.rest = ""
}

// peek returns the next byte after any space and comments, or 0 at the end.
func (p *parser) peek() byte {
	for p.rest != "" {
		switch c := p.rest[0]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			p.rest = p.rest[1:]
		case strings.HasPrefix(p.rest, "//"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		default:
			return c
		}
	}
	return 0
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) expect(c byte) {
	if !p.accept(c) {
		p.fail()
	}
}

// before reports whether something comes before a closing bracket, and otherwise takes that.
func (p *parser) before(closing byte) bool { return p.err == nil && !p.accept(closing) }

func (p *parser) word() string {
	p.peek()
	n := strings.IndexAny(p.rest, delimiters)
	if n <= 0 {
		p.fail()
		return ""
	}
	word := p.rest[:n]
	p.rest = p.rest[n:]
	return word
}

func (p *parser) number() uint64 {
	n, err := strconv.ParseUint(p.word(), 16, 64)
	if err != nil {
		p.fail()
	}
	return n
}

// name reads a column or a scope.
func (p *parser) name() string {
	if p.accept('^') {
		return p.names[p.number()]
	}
	return p.word()
}

// key reads one whose scope, unless it has its own, is that given.
func (p *parser) key(scope string) key {
	id := p.number()
	if p.accept(':') {
		scope = p.name()
	}
	return key{scope, id}
}

// value reads the rest of a cell, and returns its value still quoted.
func (p *parser) value() string {
	if p.accept('^') {
		value := p.values[p.key("").id]
		p.expect(')')
		return value
	}
	p.expect('=')
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			i++
		case ')':
			value := p.rest[:i]
			p.rest = p.rest[i+1:]
			return value
		}
	}
	p.fail()
	return ""
}

func unquote(value string) string {
	var plain strings.Builder
	for i := 0; i < len(value); i++ {
		switch rest := value[i+1:]; {
		case value[i] == '\\' && strings.HasPrefix(rest, "\r\n"):
			i += 2
		case value[i] == '\\' && rest != "":
			if rest[0] != '\n' && rest[0] != '\r' {
				plain.WriteByte(rest[0])
			}
			i++
		case value[i] == '$' && len(rest) >= 2:
			c, _ := strconv.ParseUint(rest[:2], 16, 8) // nothing else follows an unquoted "$"
			plain.WriteByte(byte(c))
			i += 2
		default:
			plain.WriteByte(value[i])
		}
	}
	return plain.String()
}

func (p *parser) dictionary() {
	into := p.values
	if p.accept('<') {
		for p.before('>') {
			p.expect('(')
			if name, value := p.name(), p.value(); name == "a" && value == "c" {
				into = p.names
			}
		}
	}
	for p.before('>') {
		p.expect('(')
		id := p.number()
		into[id] = p.value()
	}
}

func (p *parser) row(scope string) key {
	emptied := p.accept('-')
	k := p.key(scope)
	cells := p.rows[k]
	if emptied {
		cells = row{}
	}
	for p.before(']') {
		p.expect('(')
		name, value := p.name(), p.value()
		if column := slices.Index(columnNames[:], name); column >= 0 {
			cells[column] = unquote(value)
		}
	}
	if cells == (row{}) {
		delete(p.rows, k)
	} else {
		p.rows[k] = cells
	}
	return k
}

// member reads a row, or the key of one.
func (p *parser) member(scope string) key {
	if p.accept('[') {
		return p.row(scope)
	}
	return p.key(scope)
}

func (p *parser) table() {
	emptied := p.accept('-')
	k := p.key("")
	members := p.tables[k]
	if emptied || members == nil {
		members = map[key]bool{}
	}
	for p.before('}') {
		switch {
		case p.accept('{'):
			p.skipAttributes(k.scope)
		case p.accept('!'): // the last row's new position
			p.number()
		case p.accept('-'):
			delete(members, p.member(k.scope))
		default:
			members[p.member(k.scope)] = true
		}
	}
	if k.id == mainTable { // there is another for every thread
		p.tables[k] = members
	}
}

// skipAttributes passes over the cells and the row that describe a table.
func (p *parser) skipAttributes(scope string) {
	for p.before('}') {
		if p.accept('(') {
			p.name()
			p.value()
		} else {
			p.member(scope)
		}
	}
}

// group passes over the mark that begins or ends a transaction, and over the whole of
// one that was given up or is still being written.
func (p *parser) group() {
	if !strings.HasPrefix(p.rest, groupMark) && !strings.HasPrefix(groupMark, p.rest) {
		p.fail()
		return
	}
	mark, rest, _ := strings.Cut(p.rest[1:], "@")
	p.rest = rest
	if id, begins := strings.CutPrefix(mark, "$${"); begins {
		end := strings.Index(rest, groupMark)
		if end < 0 {
			p.rest = ""
		} else if !strings.HasPrefix(rest[end:], groupMark+"}"+strings.TrimSuffix(id, "{")+"}@") {
			p.rest = rest[end:]
		}
	}
}
