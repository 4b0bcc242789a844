package tokenize

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

const html = "Content-Type: text/html\n\n"

// wordsOf returns those of some words that are sure in a message, in the order
// in which they were read, and those that are doubtful.
func wordsOf(message string, words ...string) (sure, doubtful string) {
	reading := testkit.Must(testkit.Must(New(mailSettings)).Read(Document{Data: []byte(message)}))
	body := reading.Features[Body]
	among := func(found []Feature) string {
		var list []string
		for _, f := range found {
			i := slices.IndexFunc(words, func(word string) bool { return feature(hash([]byte(word)), wordKey, Body) == f })
			if i >= 0 && !slices.Contains(list, words[i]) {
				list = append(list, words[i])
			}
		}
		return strings.Join(list, " ")
	}
	return among(body[:len(body)-reading.Doubtful]), among(body[len(body)-reading.Doubtful:])
}

func multipart(subtype string, parts ...string) string {
	boundary := fmt.Sprint("b", len(strings.Join(parts, "")))
	return "Content-Type: multipart/" + subtype + "; boundary=" + boundary + "\n\n--" + boundary + "\n" +
		strings.Join(parts, "\n--"+boundary+"\n") + "\n--" + boundary + "--\n"
}

const (
	attachment = "Content-Disposition: attachment\n"
	enclosed   = "Content-Type: message/rfc822\n\n"
	invitation = "Content-Type: text/calendar\n\nSUMMARY:"
)

var layouts = []struct{ name, message, sure, doubtful string }{
	{"subject, text, links", "Subject: one\n" + multipart("mixed", html+"<a href=http://four.example>two</a>", "\nthree"), "one two three four", ""},
	{"hidden text and links", html + "one <p hidden>two <a href=http://three.example>x</a>", "one", "two three"},
	{"the last alternative", multipart("alternative", "\none", html+"two"), "two", "one"},
	{"an empty one", multipart("alternative", "\none", html), "", "one"},
	{"one with its pictures", multipart("alternative", "\none", multipart("related", html+"two", html+"three")), "two", "one three"},
	{"a root that is named", multipart(`related; start="<r>"`, html+"one", "Content-ID: <r>\n"+html+"two"), "two", "one"},
	{"plain text after HTML", multipart("alternative", html+"one", "\ntwo"), "", "one two"},
	{"alternatives that few show", multipart("alternative", "\none", "Content-Type: text/x-amp-html\n\n<four>two", invitation+"three"), "one", "two three"},
	{"nested alternatives", multipart("alternative", multipart("alternative", "\none", html+"two"), html+"three"), "three", "one two"},
	{"text after alternatives", multipart("mixed", multipart("alternative", "\none", html+"two"), "\nthree"), "two three", "one"},
	{"only a picture", multipart("alternative", "\none", html+"<img src=x>two"), "one two", ""},
	{"a picture and a pitch", multipart("alternative", "\none", html+"<img src=x><p hidden>"+strings.Repeat("two ", 20)), "", "one two"},
	{"an attachment", multipart("mixed", attachment+"\none", "\ntwo"), "two", "one"},
	{"a message shown inline", multipart("mixed", enclosed+"Subject: two\n\nthree", "\none"), "one two three", ""},
	{"an attached message", multipart("mixed", "\none", attachment+enclosed+"Subject: two\n"+multipart("mixed", "\nthree")), "one", "two three"},
	{"a page known by its name", multipart("mixed", "\none", "Content-Type: application/octet-stream; name=a.htm\n\n<four>two"), "one", "two"},
	{"invitations", multipart("mixed", invitation+"one", attachment+invitation+"two"), "one", "two"},
	{"spaces in a type", "Content-Type: text / html\n\n<two>one", "one", ""},
}

func TestWhatIsSureAndInWhatOrder(t *testing.T) {
	for _, c := range layouts {
		if sure, doubtful := wordsOf(c.message, "one", "two", "three", "four"); sure != c.sure || doubtful != c.doubtful {
			t.Errorf("%s: got %q and doubtful %q, want %q and %q", c.name, sure, doubtful, c.sure, c.doubtful)
		}
	}
}

func TestBlanksUseUpNoLimit(t *testing.T) {
	for _, blank := range []string{" ", "\n", "\u2003", "\u200b ", "\u00ad", "&nbsp;", "&#8204;"} {
		padding := strings.Repeat(blank, 3*maxText/len(blank))
		if sure, _ := wordsOf(html+"one "+padding+" t h r e e  t w o", "one", "two", "three"); sure != "one three two" {
			t.Errorf("after %q: got %q", blank, sure)
		}
	}
	parts := slices.Repeat([]string{"\n" + strings.Repeat(" ", 1000)}, 3000)
	if sure, _ := wordsOf(multipart("mixed", append(parts, "\none")...), "one"); sure != "one" {
		t.Error("blank parts use up the limit")
	}
}

func TestPaddingKeepsNothingFromBeingRead(t *testing.T) {
	padding := strings.Repeat("padding ", 1<<17)
	for name, message := range map[string]string{
		"words":        "\n" + strings.Repeat(padding, 3) + "one",
		"hidden words": html + "<p hidden>" + strings.Repeat(padding, 3) + "<p style=position:absolute>one",
		"a long page":  html + "<!--" + strings.Repeat(padding, 9) + "-->one",
		"a huge part":  multipart("mixed", "\n"+strings.Repeat(padding, 30), "\none"),
		"large parts":  multipart("mixed", append(slices.Repeat([]string{attachment + "\n" + padding}, 30), attachment+"\none")...),
	} {
		if sure, doubtful := wordsOf(message, "one"); sure+doubtful != "one" {
			t.Errorf("%s: the text is not read", name)
		}
	}
	wantFeatures(t, mailSettings, html+strings.Repeat("<div>", 1000), "message: page too complex")
}

var wrappedLinks = []string{
	"https://nam12.safelinks.protection.outlook.com/?url=https%3A%2F%2Fmy-shop.example%2Fa%2Bb%2Fc&data=05%7C02&reserved=0",
	"https://urldefense.proofpoint.com/v1/url?u=https://my-shop.example/a%2Bb/c&k=abc",
	"https://urldefense.proofpoint.com/v2/url?u=https-3A__my-2Dshop.example_a-2Bb_c&d=DwMF&e=",
	"https://urldefense.com/v3/__https://my-shop.example/a*b/c__;Kw!!Abc!def$",
	"https://urldefense.com/v3/__https://my-shop.example/**Ab/c__;YSs!!Abc!def$",
	"https://www.google.co.uk/url?sa=D&q=https://my-shop.example/a%2Bb/c&usg=x",
	"https://www.google.com/url?q=https://urldefense.com/v3/__https://my-shop.example/a*b/c__;Kw!!Abc$",
}

func TestWrappedLinksAreTheirTargets(t *testing.T) {
	const target = "https://my-shop.example/a+b/c"
	anchor := func(link string) string {
		return html + `<a href="` + strings.ReplaceAll(link, "&", "&amp;") + `">go</a>`
	}
	for _, link := range wrappedLinks {
		wantSame(t, mailSettings, anchor(target), anchor(link))
		wantSame(t, mailSettings, "\nsee here<"+target+">, now", "\nsee here<"+link+">, now")
	}
	for _, host := range []string{"hop.example", "google.com.hop.example", "google.com@hop.example", "hop.example/a.safelinks.protection.outlook.com"} {
		wantFeatures(t, mailSettings, anchor("https://"+host+"/url?q="+target+"&url="+target), "hop", "not shop")
	}
}
