package main

import (
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mail"
)

// A disguise is a way in which spammers hide words from a filter.
type disguise struct {
	name   string
	html   bool                     // it needs HTML, so plain text is converted
	word   func(word string) string // applied to each word of the visible text
	append string                   // added to the end
}

func disguises() []disguise {
	split := func(with string) func(string) string {
		return func(word string) string { return word[:len(word)/2] + with + word[len(word)/2:] }
	}
	shift := func(upper, lower rune) func(string) string {
		return func(word string) string {
			return strings.Map(func(r rune) rune {
				if r >= 'a' {
					return lower + r - 'a'
				}
				return upper + r - 'A'
			}, word)
		}
	}
	var hidden []string
	for _, d := range only(ham, load("spamassassin/index-train"))[:40] {
		_, body, _ := strings.Cut(string(d.Data), "\n\n")
		hidden = append(hidden, strings.Fields(html.EscapeString(body))...)
	}
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(hidden), func(i, j int) { hidden[i], hidden[j] = hidden[j], hidden[i] })
	return []disguise{
		{name: "zero-width characters", word: split("\u200b")},
		{name: "combining marks", word: split("\u0301\u0336")},
		{name: "full-width letters", word: shift('Ａ', 'ａ')},
		{name: "mathematical letters", word: shift('𝐀', '𝐚')},
		{name: "Cyrillic look-alikes", word: strings.NewReplacer("a", "а", "e", "е", "o", "о", "p", "р", "c", "с").Replace},
		{name: "HTML comments", html: true, word: split("<!-- x -->")},
		{name: "empty tags", html: true, word: split("<span></span>")},
		{name: "entities", html: true, word: func(word string) string { return fmt.Sprintf("&#%d;%s", word[0], word[1:]) }},
		{name: "ham in `display:none`", html: true, append: `<div style="display:none">` + strings.Join(hidden[:500], " ") + "</div>"},
	}
}

// markupOrWord matches what must be left alone in HTML, or else a word.
var markupOrWord = regexp.MustCompile(`(?is)<style.*?</style>|<script.*?</script>|<!--.*?-->|<[^>]*>|&\w+;|&#\w+;|[a-z]{3,}`)

// apply rewrites a message with its subject's and its text parts' words disguised.
func (g disguise) apply(_ int, d *corpus.Document) {
	var head, parts strings.Builder
	var walker mail.Walker
	must(walker.Walk(d.Data, nil, func(p *mail.Part) {
		for _, f := range p.Header.Fields {
			value := string(f.Value)
			if f.Is("subject") && !g.html {
				value = g.rewrite(string(walker.AppendValue(nil, f.Value)))
			}
			if p.Depth == 0 && !mail.HasPrefixFold(f.Name, "content-") {
				fmt.Fprintf(&head, "%s: %s\n", f.Name, value)
			}
		}
		text, subtype := string(p.Text), "plain"
		if g.html && p.Format != mail.HTML {
			text = html.EscapeString(text)
		}
		if g.html || p.Format == mail.HTML {
			subtype = "html"
		}
		if len(p.Text) > 0 {
			fmt.Fprintf(&parts, "--disguise\nContent-Type: text/%s; charset=utf-8\n\n%s%s\n", subtype, g.rewrite(text), g.append)
		}
	}))
	d.Data = fmt.Appendf(nil, "%sContent-Type: multipart/mixed; boundary=disguise\n\n%s--disguise--\n", &head, &parts)
}

func (g disguise) rewrite(text string) string {
	if g.word == nil {
		return text
	}
	return markupOrWord.ReplaceAllStringFunc(text, func(match string) string {
		if strings.ContainsFunc(match, func(r rune) bool { return r == '<' || r == '&' || r > 'z' }) {
			return match
		}
		return g.word(match)
	})
}
