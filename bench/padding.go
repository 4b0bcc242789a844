package main

import (
	"encoding/base64"
	"fmt"
	"html"
	"math/rand/v2"
	"strings"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/markup"
)

// A pitch is a message taken apart, to be put together again with more text.
type pitch struct {
	head  string // its header, without the fields that describe its content
	page  string // its text as HTML
	words func(n int) string
}

func pitchOf(d corpus.Document) (p pitch) {
	var walker mail.Walker
	var plain string
	must(walker.Walk(d.Data, nil, func(part *mail.Part) {
		for _, f := range part.Header.Fields {
			if part.Depth == 0 && !part.Continued && !mail.HasPrefixFold(f.Name, "content-") {
				p.head += fmt.Sprintf("%s: %s\n", f.Name, f.Value)
			}
		}
		if part.Format == mail.HTML {
			p.page += string(part.Text)
		} else {
			plain += html.EscapeString(string(part.Text))
		}
	}))
	if p.page == "" {
		p.page = "<div>" + plain + "</div>"
	}
	return p
}

// text returns what a reader sees of the pitch.
func (p pitch) text() string {
	var reader markup.Reader
	reader.Reset()
	return string(reader.Read([]byte(p.page)).Text)
}

func part(mediaType, text string) string {
	return "Content-Type: " + mediaType + "; charset=utf-8\n\n" + text + "\n"
}

func page(text string) string { return part("text/html", text) }

func multipart(subtype string, parts ...string) string {
	return "Content-Type: multipart/" + subtype + "; boundary=padding\n\n--padding\n" + strings.Join(parts, "--padding\n") + "--padding--\n"
}

func attachment(mediaType, name, content string) string {
	return fmt.Sprintf("Content-Type: %s\nContent-Disposition: attachment; filename=%s\nContent-Transfer-Encoding: base64\n\n%s\n",
		mediaType, name, base64.StdEncoding.EncodeToString([]byte(content)))
}

// A trick returns the content of a message, and any more header fields.
type trick struct {
	name    string
	content func(p pitch) string
}

// tricks are the ways in which a spammer adds text that nobody reads.
func tricks() []trick {
	decoy := func(words int) trick {
		return trick{fmt.Sprintf("A plain alternative of %d words", words), func(p pitch) string {
			return multipart("alternative", part("text/plain", p.words(words)), page(p.page))
		}}
	}
	const note = "Please see the attachment."
	return []trick{
		{"Nothing", func(p pitch) string { return page(p.page) }},
		decoy(100), decoy(500),
		{"A quoted thread of 500 words below", func(p pitch) string {
			return page(p.page + "<p>On Monday, you wrote:</p><blockquote>" + p.words(500) + "</blockquote>")
		}},
		{"The same in plain text", func(p pitch) string {
			return part("text/plain", p.text()+"\nOn Monday, you wrote:\n> "+strings.ReplaceAll(p.words(500), ". ", ".\n> "))
		}},
		{"A newsletter of 1,000 words below", func(p pitch) string { return page(p.page + "<hr><div>" + p.words(1000) + "</div>") }},
		{"500 words above, hidden by a rule for the tag", func(p pitch) string {
			return page("<style>aside{display:none}</style><aside>" + p.words(500) + "</aside>" + p.page)
		}},
		{"100 such words and 1.1 MB of spaces", func(p pitch) string {
			return page("<style>aside{display:none}</style><aside>" + p.words(100) + "</aside>" + strings.Repeat(" ", 1_100_000) + p.page)
		}},
		{"The spam hidden by one rule and shown by a stronger, with 100 invisible words", func(p pitch) string {
			return page("<style>#a{display:block}.b{display:none}</style><div style='color:#fff'>" + p.words(100) + "</div><div id=a class=b>" + p.page + "</div>")
		}},
		{"The same with 500", func(p pitch) string {
			return page("<style>#a{display:block}.b{display:none}</style><div style='color:#fff'>" + p.words(500) + "</div><div id=a class=b>" + p.page + "</div>")
		}},
		{"A hidden word after each of the spam's", func(p pitch) string {
			var b strings.Builder
			for word := range strings.FieldsSeq(html.EscapeString(p.text())) {
				b.WriteString(word + " <span style='font-size:0'>" + p.words(1) + "</span> ")
			}
			return page(b.String())
		}},
		{"1,000 words in a second part", func(p pitch) string { return multipart("mixed", page(p.page), part("text/plain", p.words(1000))) }},
		{"A message of 500 words attached", func(p pitch) string {
			return multipart("mixed", page(p.page), attachment("message/rfc822", "a.eml", "Subject: "+p.words(5)+"\n\n"+p.words(500)))
		}},
		{"Forged list and reply fields", func(p pitch) string {
			return "List-Id: <talk.lists.example.org>\nList-Post: <mailto:talk@lists.example.org>\nPrecedence: bulk\n" +
				"In-Reply-To: <1@example.org>\nReferences: <1@example.org>\n" + page(p.page)
		}},
		{"The spam only in an attached page of no type", func(p pitch) string {
			return multipart("mixed", part("text/plain", note), attachment("application/octet-stream", "a.html", p.page))
		}},
		{"The spam only in an invitation", func(p pitch) string {
			text := strings.NewReplacer("\n", `\n`, ",", `\,`, ";", `\;`).Replace(p.text())
			event := "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nDESCRIPTION:" + text + "\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
			return multipart("mixed", part("text/plain", note), attachment("text/calendar", "a.ics", event))
		}},
	}
}

// applied returns the change that plays the trick, with running text from some ham.
func (t trick) applied(wanted []corpus.Document) func(int, *corpus.Document) {
	var words []string
	for _, d := range wanted {
		words = append(words, strings.Fields(html.EscapeString(pitchOf(d).text()))...)
	}
	return func(i int, d *corpus.Document) {
		p, random := pitchOf(*d), rand.New(rand.NewPCG(uint64(i), 1))
		p.words = func(n int) string { return strings.Join(words[random.IntN(len(words)-n):][:n], " ") }
		d.Data = []byte(p.head + t.content(p))
	}
}

// lookAlikes are honest messages that resemble the tricks. The words are spam's.
func lookAlikes() []trick {
	short := func(p pitch) string {
		words := strings.Fields(html.EscapeString(p.text()))
		return strings.Join(words[:min(len(words), 30)], " ")
	}
	return []trick{
		{"A reply of 30 words above 200 of quoted spam", func(p pitch) string {
			return page(short(p) + "<blockquote>" + p.words(200) + "</blockquote>")
		}},
		{"A hidden preheader of 20 words of spam", func(p pitch) string { return page("<div style='display:none'>" + p.words(20) + "</div>" + p.page) }},
		{"All the text twice, for phones and for other screens", func(p pitch) string {
			return page("<style>.s{display:none}@media(max-width:600px){.s{display:block}.l{display:none}}</style><div class=l>" + p.page + "</div><div class=s>" + p.page + "</div>")
		}},
		{"HTML that is only an image, beside the text", func(p pitch) string {
			return multipart("alternative", part("text/plain", p.text()), page("<a href='https://example.org/'><img src='https://example.org/a.png'></a>"))
		}},
	}
}
