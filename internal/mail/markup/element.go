package markup

// An elementKind is a set of facts about an element.
type elementKind uint32

const (
	block      elementKind = 1 << iota // words do not run across its edges
	void                               // has no content
	special                            // the end tag of an inline element does not reach out of it
	barrier                            // nor does that of a block
	porous                             // a block that the start of a list's item reaches out of
	formatting                         // is opened again if the end of another closes it
	styled                             // browsers give it a style that matters here
	fallback                           // its content is not shown, or not by every reader
	raw                                // its content is not markup
	foreign                            // SVG or MathML
	root                               // its attributes go to the page's own, wherever it stands

	// Families, by which a start tag closes elements that are open.
	paragraph
	heading
	list
	item
	definition
	table
	rows
	row
	cell

	grid = table | rows | row // holds cells, and no text of its own
	box  = block | special
)

func kindOf(name []byte) elementKind {
	switch string(name) {
	case "p":
		return box | porous | paragraph
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return box | heading
	case "ul", "ol", "dl", "dir", "menu":
		return box | list
	case "li":
		return box | item
	case "dt", "dd":
		return box | definition
	case "table":
		return box | barrier | styled | table
	case "tbody", "thead", "tfoot":
		return box | rows
	case "tr":
		return box | row
	case "td", "th", "caption":
		return box | barrier | cell
	case "div", "address":
		return box | porous
	case "blockquote", "pre", "center", "form", "fieldset", "section", "article", "aside", "header",
		"footer", "nav", "main", "figure", "figcaption", "summary", "hgroup", "listing", "search":
		return box
	case "details", "dialog":
		return box | styled
	case "button", "marquee":
		return box | barrier | styled
	case "html", "body":
		return root
	case "a", "small":
		return formatting | styled
	case "b", "big", "code", "em", "font", "i", "nobr", "s", "strike", "strong", "tt", "u":
		return formatting
	case "sub", "sup", "mark", "bdo":
		return styled
	case "br", "hr", "img", "image", "input":
		return block | void
	case "meta", "link", "base", "area", "col", "embed", "source", "track", "param", "wbr", "basefont", "bgsound",
		"frame", "keygen",
		"head", "colgroup": // text ends these two
		return void
	case "template", "object", "applet", "select", "frameset":
		return special | barrier | fallback
	case "noscript":
		return special | fallback
	case "option":
		return block
	case "datalist", "rp", "video", "audio", "canvas", "meter", "progress":
		return fallback
	case "svg", "math":
		return foreign | fallback
	case "style", "script", "title", "iframe", "noembed", "noframes":
		return raw | fallback
	case "textarea":
		return raw | block | fallback
	case "xmp", "plaintext":
		return raw | box
	}
	return 0
}
