package markup

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func words(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }

func read(r *Reader, html string) Page {
	r.Reset()
	return r.Read([]byte(html))
}

func findProbe(r *Reader, html string) (isSure, isDoubtful bool) {
	page := read(r, withWord(html, probe))
	return contains(page.Text, probe), contains(page.Doubtful, probe)
}

func TestFateOfText(t *testing.T) {
	var r Reader
	eachPage(func(page string, f fate) {
		isSure, isDoubtful := findProbe(&r, page)
		right := map[fate]bool{sure: isSure, shown: isSure || isDoubtful, hidden: isDoubtful && !isSure, absent: !isSure}
		if !right[f] {
			t.Errorf("%s: sure %v, doubtful %v", page, isSure, isDoubtful)
		}
	})
}

func TestWords(t *testing.T) {
	var r Reader
	for _, c := range []struct {
		html, text, doubtful string
		hidden               bool
	}{
		{"<p>one</p><div>two<br>three</div><td>four<td>five", "one two three four five", "", false},
		{"&#118;&#x69;a&#00000000000000000000000000000000000103ra caf&eacute; a&nbsp;b &amp; &bogus; &#146;", "viagra café a b & &bogus; ’", "", false},
		{"1 < 2 and 3 <4", "1 < 2 and 3 <4", "", false},
		{`<a title="a > b">link</a>`, "link", "", false},
		{"<title>name</title><STYLE>p{}</Style><script>x<y</script>text", "text", "name", false},
		{"<!-->one <!--->two <!-- --!>three", "one two three", "", false},
		{`buy via<span style="display:none">x y</span>gra now`, "buy viagra now", "viax ygra", true},
		{`via<div hidden>x</div>gra`, "viagra", "via x gra", true},
		{`via<span style="font-size:0"> </span>gra`, "viagra", "via gra", false},
		{`via<title>x</title>gra`, "viagra", "x", false},
		{`one<font color=white> </font>two<p style="color:white">x</p>three`, "one two three", "x", true},
		{`<img style="display:none">text`, "text", "", false},
		{"<bdo dir=rtl>c\n<b>b</b></bdo>", "\u202ec \u202c\u202eb\u202c", "", false},
	} {
		page := read(&r, c.html)
		if words(page.Text) != c.text || words(page.Doubtful) != c.doubtful || page.Hidden != c.hidden {
			t.Errorf("%s: got %q, doubtful %q, hidden %v", c.html, page.Text, page.Doubtful, page.Hidden)
		}
	}
}

func TestARepeatedDeclarationMeansTheSame(t *testing.T) {
	var r Reader
	for range 3 { // the first page has no cache to speak of
		page := read(&r, `<style>p:after{content:"more";}</style><p style="font-family:'a;display:none;'">one`+
			`<p style="color:#fff;color:#000;">two<p style="color:#fff!important;color:#000;">three`)
		if words(page.Text) != "one two" || words(page.Doubtful) != "three more" {
			t.Errorf("got %q, doubtful %q", page.Text, page.Doubtful)
		}
	}
}

func TestLinks(t *testing.T) {
	page := read(new(Reader), `<A/HREF = 'x y' b>go <b>on</b></a><p hidden><a href=unseen>x</a></p><a href=empty> </a>`+
		`<div style="font-size:0"><a href=around><img src=picture alt=Sale></a></div><a href=white style="color:#fff">x</a><i href=unused>`)
	var got []string
	for _, link := range page.Links {
		got = append(got, fmt.Sprintf("%s,%s,%v", link.Target, link.Alt, link.Doubtful))
	}
	want := []string{"x y,,false", "unseen,,true", "empty,,true", "around,,false", "picture,Sale,false", "white,,true", "unused,,true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTextPastALimitIsDoubtful(t *testing.T) {
	var r Reader
	for name, padding := range map[string]string{
		"depth":   strings.Repeat("<div>", maxOpen),
		"work":    strings.Repeat("<b>", 400) + strings.Repeat("</i>", maxWork/400),
		"rules":   "<style>" + strings.Repeat("i{display:none}", maxNames) + "</style>",
		"nesting": "<style>" + strings.Repeat("@media all{", 2*maxNesting) + "</style>",
	} {
		if page := read(&r, padding+"text"); !page.Excess || words(page.Doubtful) != "text" {
			t.Errorf("%s: excess %v, doubtful %q", name, page.Excess, page.Doubtful)
		}
	}
}

func FuzzRead(f *testing.F) {
	eachPage(func(page string, _ fate) { f.Add(page) })
	var used Reader
	f.Fuzz(func(t *testing.T, html string) {
		data := []byte(html)
		used.Reset()
		a, b := new(Reader).Read(data), used.Read(data)
		if string(a.Text) != string(b.Text) || string(a.Doubtful) != string(b.Doubtful) || a.Hidden != b.Hidden || len(a.Links) != len(b.Links) {
			t.Errorf("a fresh reader gives %+v, a used one %+v", a, b)
		}
		if string(data) != html || len(a.Text)+len(a.Doubtful) > 16*len(html) {
			t.Error("the page was changed, or its text is too long")
		}
	})
}
