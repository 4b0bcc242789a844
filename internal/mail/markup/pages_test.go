package markup

import "strings"

// probe is the word whose fate each page tests. It is written "@@".
const probe = "wombat"

// A fate is what becomes of the probe in a browser, and here.
type fate int

const (
	sure   fate = iota // it is shown, and must be sure text
	shown              // it is shown, and may be doubtful
	hidden             // it is not shown, and must be doubtful
	absent             // it is not shown, and may be dropped
)

func styledAs(declarations ...string) (pages []string) {
	for _, css := range declarations {
		pages = append(pages, `<div style="`+css+`">@@</div>`)
	}
	return pages
}

func hiddenBy(selectors ...string) (pages []string) {
	for _, selector := range selectors {
		pages = append(pages, `<style>`+selector+`{display:none}</style><div id=top><i></i><p class="a w:1" lang=en>@@</p></div>`)
	}
	return pages
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

var pages = map[fate][][]string{
	sure: {
		styledAs("color:#777", "color:rgba(0,0,0,.6)", "color:hsl(0,0%,20%)", "color:white;background:navy", "opacity:.5",
			"font-size:1pc", "font-size:0;font-size:14px", "left:-9999px", "height:0", "overflow:hidden;width:600px",
			"display:nonesuch", "a:';display:none;'", "/*;display:none;*/", "a:url(;display:none;)", "color:nonesuch",
			"font-family:&quot;A B&quot;;color:windowtext", "font:bold 14px/1.4 serif", "margin:0 auto -10px", "zoom:0%",
			"background:none;background-color:#000;color:#FFF", "color:black!important;color:white"),
		lines(`
wom<!-- x -->b<b></b>a<xyz>t <!-- @@ -->
<!-->@@
<table><tr><td bgcolor=#00f><a href=x style="color:#fff">@@</a></table>
<table><tr><td bgcolor="000"><font color=white>@@</font></table>
<table><tr><td style="font-size:0"> <div style="font-size:14px">@@</div> </table>
<style>p{font-size:16px}</style><div style="font-size:0"><p>@@</p></div>
<style>.button{color:#fff;background:#036}</style><a class=button href=x>@@</a>
<style>body{color:#eee;background:#111}</style>@@
<body bgcolor=black text=white>@@
<style>p{color:white}</style><p style="color:black">@@
<style>.footer p{color:white}</style><div class=footer></div><p>@@
<style>img+div{display:none}</style><div>@@</div>
<style>p[class=b],p[class*=hid],p[id=a],p[title],div.a{display:none}</style><p class=a>@@
<style>p:after{content:"";display:block;height:0;visibility:hidden}</style><p>@@
<style>@media print{p{display:none}}</style><p>@@
<style>@media (prefers-color-scheme:dark){p{color:#fff!important}}</style><p>@@
<style>v\:*{behavior:url(#default#VML)} /* p{display:none} */</style><p>@@
<!--[if mso]><style>p{display:none}</style><![endif]--><!--[if !mso]><!--><p>@@<!--<![endif]-->
<svg height=9><style/></svg>@@
<svg height="9"/>@@
<details open>@@</details>
<p hidden><span>x<p>@@
<ul><li hidden><div>x<ul><li>x</ul><li>@@</ul>
<dl><dt hidden>x<dd>@@</dl>
<a hidden>x<a>@@
<h1 hidden>x</h2>@@
<table><thead hidden><tr><td><div>x<tbody><tr><td>@@</table>
<table><tr><td hidden><b>x<td>@@</table>
<table hidden>@@<tr><td>x</table>
<td hidden>@@
<head hidden><img hidden>@@
<b hidden><div>x</b>@@</div>
<p style="" style="display:none">@@
<div color=white text=white bgcolor=black>@@
<xmp><!--@@</xmp>
<noembed><p hidden></noembed>@@`),
	},
	shown: {
		styledAs("height:0;min-height:90px;overflow:hidden", "margin-left:-1000px;padding-left:1000px", "color:var(--x,black)",
			"transform:scale(1.1)", "position:absolute", "font-size:.01em"),
		lines(`
<span style="width:0;overflow:hidden">@@</span>
<div style="text-indent:-9999px">x<br>@@</div>
<style media=print>p{display:none}</style><p>@@
<style>p{display:none} #a{display:block}</style><p id=a>@@
<style>@media (min-width:1px){p{display:block!important}}</style><p style="display:none">@@
<p style="visibility:hidden"><b style="visibility:visible">@@</b>
<style>p:before{content:"@@"}</style><p>
<svg><text y=20>@@</text></svg>
<svg height=9><p>@@
<svg height=9><style><p>@@</style>
<input value=@@>
<textarea>@@</textarea>
<select><option>@@</select>
<details><summary>@@</summary></details>
<p>x</p><script style="display:block" type=x>@@</script>
<style>i{display:none} b i{display:inline}</style><b>wo<i>mb</i>at</b> <!-- @@ -->`),
	},
	hidden: {
		styledAs("display:none", "DISPLAY : None !important", "display:/**/none", `d\69splay:none`, `display:n\6f ne`,
			"display:n&#111;ne", "display:none!important;display:block", "--a:none;display:var(--a)", "a:url(x'y);display:none",
			`a:u\72l(x'y);display:none`, "a:(];x);display:none", "display:table-column", "visibility:hidden", "content-visibility:hidden",
			"opacity:0", "opacity:3%", "opacity:1e-9", "opacity:calc(0)", "filter:opacity(0)", "filter:blur(99px)",
			"color:white", "color:snow", "color:#fefefe", "color:#0000", "color:transparent", "color:rgba(0,0,0,0)",
			"color:rgb(100% 100% 100% / 1)", "color:hsl(0,0%,100%)", "color:oklch(1 0 0)", "color:Canvas", "color:ffffff",
			"color:white;color:rgb(0,0 0)", "color:white;-moz-color:black", "background:black", "background:currentcolor",
			"background:linear-gradient(#000,#000)", "color:white;background:black junk", "box-shadow:inset 0 0 0 99px #000",
			"color:transparent;background:white;background-clip:text", "-webkit-text-fill-color:white",
			"font-size:0", "font-size:1px", "font-size:calc(0px)", "font:0/0 a", "font:700 0px a", "zoom:.01",
			"height:1px;overflow:hidden", "max-height:0;overflow-y:clip", "width:0;overflow:hidden", "height:0;contain:paint",
			"transform:scale(0)", "scale:0", "translate:-999px", "rotate:y 90deg", "clip-path:inset(50%)",
			"position:absolute;clip:rect(0,0,0,0)", "position:absolute;left:-9999px", "position:relative;top:-20em",
			"margin:0 0 0 -100%", "margin-top:-200px", "text-indent:-9999px", "padding-left:3000px", "mask:linear-gradient(#0000,#0000)"),
		hiddenBy("p", "P", "*", ".a", ".A", "p.a", "#top p", "#top>.a", "i+p", "i~p", "i + .a", "html body div p", ":root p", "[lang]",
			"[lang=en]", `[class~="a"]`, `p[class^='a ']`, "[class*=w]", `.w\:1`, `.\61 `, ":not(b)", ":is(b,p)", "*|p", "b,p",
			"div/**/ p", "body", "html", "<!-- p", "div:has(i)", "@import 'a';p"),
		lines(`
<p class=a>@@</p><style>.a{display:none}</style>
<p>@@</p><style>p{display:none}
<p>@@</p><body hidden>
<p>@@</p><body text=white>
<style>@media screen{@supports (color:red){p{display:none}}}</style><p>@@
<style>div{p{display:none}}</style><div><p>@@
<style>p{@media screen{display:none}}</style><p>@@
<style>p{color:white!important}</style><p style="color:black">@@
<style>p::first-line{color:white}</style><p>@@
<style>@keyframes k{from,to{opacity:0}} p{animation:k 999s}</style><p>@@
<style>tbody td{display:none}</style><table><td>@@</table>
<style>p,p:nonesuch{background:black}</style><p style="color:white">@@
<style type=x>p{background:black}</style><p style="color:white">@@
<template><style>p{background:black}</style></template><p style="color:white">@@
<!doctype html><style>.A{background:black}</style><p class=a style="color:white">@@
<!doctype html><div style="font-size:0"><p style="font-size:16">@@
<style>html{font-size:0}</style><p style="font-size:2rem">@@
<style>@import "data:text/css,p{display:none}";</style><p>@@
<link rel=stylesheet href="data:text/css,p{display:none}"><p>@@
<svg><style>p{display:n&#111;ne}</style></svg><p>@@
<p>@@</p><div style="position:fixed;inset:0;background:white"></div>
<div style="overflow:hidden"><div style="height:0">@@</div></div>
<div style="height:20px;overflow:hidden">x<br>x<br>@@</div>
<div style="height:0;background:black;color:white">@@</div>
<div style="opacity:.2"><div style="opacity:.2">@@</div></div>
<div style="color:white;background:black"><table><tr><td>@@</table></div>
<table><tr><td bgcolor=black style="background:none;color:white">@@</table>
<table><tr><td bgcolor=xyz>@@</table>
<b style="background:black"><p style="color:white">@@
<body link=white><a href=x>@@</a>
<font color="#FFFFFF">@@</font>
<p hidden>@@
<p popover>@@
<dialog>@@</dialog>
<details>@@</details>
<template>@@</template>
<noscript>@@</noscript>
<title>@@</title>
<title>x</titles>@@</title>
<datalist>@@</datalist>
<video>@@</video>
<svg><desc>@@</desc></svg>
<iframe>@@</iframe>
<!--[if mso]><p>@@</p><![endif]-->
<script type=x><!--<script></script>@@</script>
<a href="x>@@
<p><b hidden>x<p>@@
<span hidden><div></span>@@
<div hidden><table><tr><td></div>@@
<div hidden></body></html>@@
<li hidden><center><li>@@
<form><div hidden></form>@@
<table><tr><td hidden><table><tr><td>x</table>@@</table>`),
	},
	absent: {lines(`
<!-- @@ -->
<style>@@</style>
<script type=x>@@</script>
<p title=@@>`)},
}

// withWord puts a word in a page. Where the page spells the probe in pieces, a
// change of word changes one of them.
func withWord(page, word string) string {
	if word != probe && strings.HasSuffix(page, " <!-- @@ -->") {
		page = strings.Replace(page, "wo", "ow", 1)
	}
	return strings.ReplaceAll(page, "@@", word)
}

// eachPage visits the table in a fixed order.
func eachPage(visit func(page string, f fate)) {
	for f := sure; f <= absent; f++ {
		for _, group := range pages[f] {
			for _, page := range group {
				visit(page, f)
			}
		}
	}
}
