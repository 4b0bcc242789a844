package tokenize

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestPaddingTheHeaderHidesNothing(t *testing.T) {
	tok, err := New(Settings{Kind: Mail})
	if err != nil {
		t.Fatal(err)
	}
	const rest = "From: a@example.org\nSubject: lottery\nContent-Transfer-Encoding: base64\n\ndmlhZ3Jh\n"
	want, _ := tok.Identity(Document{Data: []byte(rest)})
	for _, field := range []string{"Received: x\n", "Content-Type: text/plain\n"} {
		doc := Document{Data: []byte(strings.Repeat(field, 3000) + rest)}
		if got, _ := tok.Identity(doc); got != want {
			t.Errorf("padding with %q changes the identity", field)
		}
		features, names, _ := tok.Describe(doc)
		for _, word := range []string{"lottery", "viagra"} {
			if !slices.ContainsFunc(features[Body], func(f Feature) bool { return names[f] == word }) {
				t.Errorf("padding with %q hides %q", field, word)
			}
		}
	}
}

func TestLinksCannotCrowdOutText(t *testing.T) {
	tok, err := New(Settings{Kind: Mail})
	if err != nil {
		t.Fatal(err)
	}
	part := "--b\nContent-Type: text/html\n\n" + strings.Repeat("<a href="+strings.Repeat("a.", 50)+">", 10000) + "\n"
	message := "Content-Type: multipart/mixed; boundary=b\n\n" + strings.Repeat(part, 3) + "--b\n\nlottery\n"
	features, _ := tok.Features(Document{Data: []byte(message)})
	if !slices.Contains(features[Body], feature(hash([]byte("lottery")), wordKey, Body)) {
		t.Error("the text after the links was not read")
	}
}

// BenchmarkWorstCases reads messages of 10 MB that are made to be slow.
func BenchmarkWorstCases(b *testing.B) {
	fill := func(s string) string { return strings.Repeat(s, 10<<20/len(s)) }
	var nested, entities, charsets, styles strings.Builder
	for i := range 60 {
		fmt.Fprintf(&nested, "Content-Type: multipart/mixed; boundary=b%02d\n\n--b%02d\n", i, i)
	}
	for i := range 200_000 {
		fmt.Fprintf(&entities, "&#%d;&a%d;", i, i)
		fmt.Fprintf(&styles, "<p style='color:#%06x;font:%dpx a'>word ", i, i)
		fmt.Fprintf(&charsets, "=?c%d?q?=ff?=", i)
	}
	for _, c := range []struct{ name, message string }{
		{"fields", fill("a:\n")},
		{"stray lines", "To: a\n" + fill(strings.Repeat("a\n", 99)+"X-a: b\n")},
		{"parameters", "Content-Type: a/b;\n" + fill("a=;\n")},
		{"false encoded words", "Subject: " + fill("=?a?q?")},
		{"charsets", "Subject: " + charsets.String()},
		{"subject tags", "Subject: " + fill("spam:")},
		{"boundaries", nested.String() + "\n" + fill("--b99\n")},
		{"end tags", html + strings.Repeat("<b>", 250) + fill("</i>")},
		{"implied end tags", html + strings.Repeat("<b>", 250) + fill("<hr>")},
		{"stray cells", html + strings.Repeat("<b>", 250) + fill("<td hidden>")},
		{"frames", html + fill("<iframe><noembed><noframes></iframe>")},
		{"classes", html + "<style>.a{" + strings.Repeat("top:1;", 50) + `}</style><p class="` + fill("a ") + `">`},
		{"selectors", html + "<style>" + fill(":.a,") + "{" + strings.Repeat("d", 300) + "}</style>"},
		{"universal rules", html + "<style>" + strings.Repeat("*{color:red}", 9000) + "</style>" + fill("<p>a")},
		{"late rules", html + fill("<p>a<style>p{color:red}</style>")},
		{"styles", html + styles.String()},
		{"reopened elements", html + "<p>" + strings.Repeat("<b><i><u><s>", 100) + fill("<p>a")},
		{"misnested elements", html + fill(strings.Repeat("<b>", 200)+strings.Repeat("<div>", 200)+strings.Repeat("</b>", 200)+strings.Repeat("</div>", 200))},
		{"split words", html + fill("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa<i hidden>b</i>")},
		{"foreign styles", html + "<svg>" + fill("<style/>")},
		{"brackets", html + "<style>" + fill("a{(")},
		{"conditional comments", html + fill("<!--[if a]><title>")},
		{"links", html + fill("<a href=http://google.com/url?q=http://google.com/url?q=a>b")},
		{"pages", "Content-Type: multipart/alternative; boundary=b\n\n" + fill("--b\n"+html+strings.Repeat("<p>a ", 400)+"\n")},
		{"wrapped links", "\n" + fill("http://google.com/url?q=")},
		{"spaced letters", "\n" + fill("a b c d . ")},
		{"overrides", "\n" + fill("\u202ea\u202c")},
		{"invitation", "Content-Type: text/calendar\n\n" + fill("URL:\\n\n")},
		{"comments", "Content-Type: a/b; c=" + fill("(")},
		{"entities", html + entities.String()},
		{"marks", "\na" + fill("\u0301\u0316")},
		{"ligatures", "\n" + fill("\ufdfa")},
		{"look-alikes", "\n" + fill("a\u0430\u0c30\u0861")},
	} {
		b.Run(c.name, func(b *testing.B) {
			tok, _ := New(Settings{Kind: Mail})
			doc := Document{Data: []byte(c.message)}
			for range b.N {
				if _, err := tok.Digest(doc); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
