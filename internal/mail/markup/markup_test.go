package markup

import (
	"strings"
	"testing"
)

var pages = []struct {
	name, html, want string
	hidden           bool
}{
	{"blocks separate words", "<p>one</p><div>two<br>three</div><td>four<td>five", "one two three four five", false},
	{"comments do not", "vi<!-- x -->ag<!>ra", "viagra", false},
	{"nor inline or unknown tags", "v<b></b>i<span class=x>ag</span><xyz>ra", "viagra", false},
	{"entities", "&#118;&#x69;a&#00000000000000000000000000000000000103ra caf&eacute; a&nbsp;b &amp; &bogus;", "viagra café a b & &bogus;", false},
	{"stray brackets", "1 < 2 and 3 <4", "1 < 2 and 3 <4", false},
	{"bracket in a value", `<a title="a > b">link</a>`, "link", false},
	{"style, script and title", "<title>t</title><STYLE>p{}</Style><script>x<y</script>text", "text", false},
	{"short comments", "<!-->one <!--->two <!-- --!>three", "one two three", false},
	{"unclosed svg", "<svg>\x00<p>text", "\x00 text", false},
	{"unclosed style", "<style>text", "text", false},
	{"unclosed quotation mark", `<a href="x>text`, "text", false},

	{"display:none", `a <div style="DISPLAY : None"><p style="display:block">pad</p></div> b`, "a b", true},
	{"inside a word", `via<span style="display:none">pad</span>gra`, "viagra", true},
	{"nested alike", `<div hidden><div>pad</div>pad</div>text`, "text", true},
	{"closed by the next paragraph", `<p style="display:none">pad<p>text`, "text", true},
	{"closed by the next cell", `<table><tr><td hidden><b>pad<td>text</table>`, "text", true},
	{"hidden image", `<img style="display:none">text`, "text", false},
	{"visibility", `<p style="visibility:hidden">pad<b style="visibility:visible">text</b></p>`, "text", true},
	{"no size", `<span style="font-size:0">pad<i style="font-size:2em">pad</i></span>text`, "text", true},
	{"no size around visible children", `<td style="font-size:0px"> <div style="font-size:14px">text</div> </td>`, "text", false},
	{"opacity", `<p style="opacity:0">pad</p><p style="opacity:0.5">text</p>`, "text", true},
	{"clipped", `<div style="max-height:0;overflow:hidden">pad</div><div style="height:0">text</div>`, "text", true},
	{"off the screen", `<div style="position:absolute;left:-9999px">pad</div>text`, "text", true},
	{"white on white", `<font color="#FEFEFE">pad</font><p style="color:rgb(255, 255, 255)">pad</p>text`, "text", true},
	{"white on blue", `<td bgcolor=#00f><font color=white>text</font></td>`, "text", false},
	{"white on a picture", `<td style="background:url(a.png)"><font color=white>text</font></td>`, "text", false},
	{"white under a style sheet", `<style>td{background:#000}</style><td><font color=white>text</font></td>`, "text", false},
	{"by class", `<style>p.a, .b {display:none}</style><p class="x b">pad</p>text`, "text", true},
	{"shown on small screens", `<style>@media (max-width:9px){.m{display:block!important}}</style><p class=m style="display:none">text</p>`, "text", false},
	{"closed through any inline element", `<p hidden><em>pad<p>text`, "text", true},
	{"closed by the next item", `<ul><li hidden><div>pad<ul><li>pad</ul><li>text</ul>`, "text", true},
	{"closed by a definition", `<dl><dt hidden>pad<dd>text</dl>`, "text", true},
	{"closed by the next link", `<a hidden>pad<a>text`, "text", true},
	{"closed by another heading", `<h1 hidden>pad</h2>one<h3 hidden>pad<h4>two`, "one two", true},
	{"closed by the next rows", `<table><thead hidden><tr><td><div>pad<tbody><tr><td>text</table>`, "text", true},
	{"not closed from an inner table", `<table><tr><td hidden><table><tr><td>pad</table>pad</table>text`, "text", true},
	{"elements that hold no text", `<head hidden><frame hidden><image hidden><keygen hidden>text`, "text", false},
	{"an end tag out of a cell", `<center><table><tr><td bgcolor=#00f></center><font color=white>text`, "text", false},
	{"a cell with no table", `<td hidden>text`, "text", false},
	{"between a table's cells", `<table hidden>one <tr><b>two</b><td>pad</table>`, "one two", true},
	{"markup shown as it is", `<textarea><!--</textarea>one<xmp><two></xmp><plaintext><!--three`, "<!-- one <two> <!--three", false},
	{"markup ends with its frame", `<iframe><!--</iframe>one <noembed><p hidden></noembed>two`, "one two", false},
	{"the first attribute counts", `<p style="" style="display:none">one<font color=red color=white> two`, "one two", false},
	{"attributes of other elements", `<div color=white text=white>one <b bgcolor=black style="color:black">two`, "one two", false},
	{"too many attributes to tell", `<p hidden ` + strings.Repeat("a ", maxAttributes) + `style="display:block">text`, "text", false},
	{"no such keyword", `<p style="display:nonesuch;visibility:hiddenish">text`, "text", false},
	{"picas", `<p style="font-size:1pc">text`, "text", false},
	{"an offset with no position", `<p style="left:-9999px">text`, "text", false},
	{"no declaration", `<p style="a:';display:none;'">one<p style="/*;display:none;*/">two<p style="a:url(;display:none;)">three`, "one two three", false},
	{"quotation marks beside one", `<p style="font-family:'A B';display:none">pad</p>text`, "text", true},
	{"a class of another element", `<style>p.a{display:none}</style><p class=a>pad</p><div class=a>text`, "text", true},
	{"too many rules to tell", `<style>.a{display:none` + strings.Repeat(";", maxRule) + `}</style><p class="` + strings.Repeat("a ", 1000) + `">text`, "text", false},
	{"too deep to tell", `<div hidden>` + strings.Repeat("<b>", maxOpen) + "text", "text", false},
}

func TestReadsWhatAPersonSees(t *testing.T) {
	var r Reader
	for _, c := range pages {
		page := r.Read([]byte(c.html), func([]Attribute) {})
		if got := strings.Join(strings.Fields(string(page.Text)), " "); got != c.want || page.Hidden != c.hidden {
			t.Errorf("%s: got %q, hidden %v; want %q, %v", c.name, got, page.Hidden, c.want, c.hidden)
		}
	}
}

func TestReportsVisibleTags(t *testing.T) {
	var r Reader
	var got []string
	r.Read([]byte(`<A/HREF = 'x y' b><p hidden><a href=z></p><img src=u>`), func(attributes []Attribute) {
		for _, a := range attributes {
			got = append(got, string(a.Name)+"="+string(a.Value))
		}
	})
	if got, want := strings.Join(got, ","), "href=x y,b=,src=u"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range pages {
		f.Add(c.html)
	}
	var used Reader
	f.Fuzz(func(t *testing.T, html string) {
		var fresh Reader
		data, ignore := []byte(html), func([]Attribute) {}
		a, b := fresh.Read(data, ignore), used.Read(data, ignore)
		if string(a.Text) != string(b.Text) || a.Hidden != b.Hidden || string(data) != html || len(a.Text) > 2*len(html) {
			t.Errorf("a fresh reader gives %q, a used one %q", a.Text, b.Text)
		}
	})
}
