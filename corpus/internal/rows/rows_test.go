package rows

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/chaff/chaff/corpus/internal/chunk"
)

// read returns a table's rows as "label=text".
func read(src io.Reader, opts Options) (got []string, err error) {
	err = Read(chunk.NewReader(src, 0), opts, func(row Row) error {
		if !row.Outside {
			got = append(got, fmt.Sprintf("%s=%s", row.Label, row.Text))
		}
		return nil
	})
	return got, err
}

// forms returns one table as people and programs save it.
func forms() map[string]string {
	return map[string]string{
		"CSV":                 "label,text\nham,\"a, b\"\nspam,c d\nham,e\n",
		"semicolons":          "Class;Message\nham;a, b\nspam;c d\nham;e",
		"bars":                "label|text\nham|a, b\nspam|c d\nham|e",
		"TSV":                 "category\ttext\nham\ta, b\nspam\tc d\nham\te\n",
		"quoted TSV":          "\"label\"\t\"text\"\n\"ham\"\t\"a, b\"\n\"spam\"\t\"c d\"\n\"ham\"\t\"e\"\n",
		"no header":           "ham\ta, b\nspam\tc d\nham\te\n",
		"no header, commas":   "ham,a, b\nspam,c d\nham,e\n",
		"no header, reversed": "a, b;ham\nc d;spam\ne;ham\n",
		"unquoted commas":     "label,text\nham,a, b\nspam,c d\nham,e\n",
		"more columns":        ",id,TEXT,Label,note\n0,7,\"a, b\",ham,x\n1,8,c d,spam\n2,9,e,ham,\n",
		"CRLF":                "label,text\r\nham,\"a, b\"\r\nspam,c d\r\nham,e\r\n",
		"CR":                  "label,text\rham,\"a, b\"\rspam,c d\rham,e\r",
		"empty rows":          "\n,\nlabel,text\n\nham,\"a, b\"\n,\n \nspam,c d\nham,e\n,\n",
		"empty columns":       "v1,v2,,,\nham,\"a, b\",,,\nspam,c d,,,\nham,e,,,\n",
		"spaces":              " label , text \nham , \"a, b\"  \n spam,c d \nham, e\n",
		"title":               "Messages,\nExported on Monday, by Ann\n\nlabel,text\nham,\"a, b\"\nspam,c d\nham,e\n",
		"title, no header":    "My messages\nham\ta, b\nspam\tc d\nham\te\n",
		"Excel's sep line":    "sep=;\nlabel;text\nham;a, b\nspam;c d\nham;e\n",
		"joined files":        "label,text\nham,\"a, b\"\n\ufefflabel,text\nspam,c d\nham,e\n",
		"Markdown fence":      "```csv\nlabel,text\nham,\"a, b\"\nspam,c d\nham,e\n```\n",
		"JSON Lines":          "{\"label\":\"ham\",\"text\":\"a,\\u0020b\"}\n\n{\"Text\":\"c d\",\"label\":[\"spam\"],\"n\":{}}\n{\"label\":\"ham\",\"text\":\"e\"}",
		"JSON array":          `[{"label":"ham","text":"a, b"},{"label":"spam","text":"c d"},{"text":"e","label":"ham"}]`,
		"JSON array, fenced":  "```json\n[\n {\n  \"label\": \"ham\",\n  \"text\": \"a, b\"\n },\n {\"label\":\"spam\",\"text\":\"c d\"},\n {\"label\":\"ham\",\"text\":\"e\"}\n]\n```\n",
		"fastText":            "__label__ham a, b\n__label__spam\tc d\r\n__label__ham\u00a0e\n",
	}
}

func TestCellsWithLineFeedsBetweenReturns(t *testing.T) {
	got, err := read(strings.NewReader("label,text\rham,\"a\n\nb\nc\nd\"\rspam,e\r"), Options{NeedLabel: true})
	if want := []string{"ham=a\n\nb\nc\nd", "spam=e"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEveryFormGivesTheSameRows(t *testing.T) {
	want := []string{"ham=a, b", "spam=c d", "ham=e"}
	for name, table := range forms() {
		t.Run(name, func(t *testing.T) {
			for _, need := range []bool{true, false} {
				if got, err := read(strings.NewReader(table), Options{NeedLabel: need}); err != nil || !slices.Equal(got, want) {
					t.Errorf("NeedLabel %t: got %q, %v", need, got, err)
				}
			}
		})
	}
}

func TestRows(t *testing.T) {
	need := Options{NeedLabel: true}
	for _, c := range []struct {
		name, table string
		opts        Options
		want        []string
	}{
		{"TSV that never quotes", "pos\t\"Jaws\" is fine\nneg\t\"Dull\"\nneg\t5\" of rain\n", need, []string{`pos="Jaws" is fine`, `neg="Dull"`, `neg=5" of rain`}},
		{"quotes that would swallow rows", "pos\t\"Open\nneg\tplain\npos\tshut\"\n", need, []string{`pos="Open`, "neg=plain", `pos=shut"`}},
		{"line break in a TSV cell", "pos\t\"a\n\tb \"\"c\"\"\"\nneg\td\n", need, []string{"pos=a\n\tb \"c\"", "neg=d"}},
		{"bare quote in CSV", "who,label,text\n\"Doe, J\",ham,5\" disk\n", need, []string{`ham=5" disk`}},
		{"tab in a text", "ham\ta\tb\nspam\tc\n", need, []string{"ham=a\tb", "spam=c"}},
		{"bytes that are not UTF-8", "ham,\"caf\xe9\"\nspam,\xff\n", need, []string{"ham=caf\xe9", "spam=\xff"}},
		{"labels that are names of columns", "review\tgood\nspam\tmessage\nreview\tbad\nspam\tbuy\n", need, []string{"review=good", "spam=message", "review=bad", "spam=buy"}},
		{"a row for each class", "sport\tthe match\nart\tthe opera\n", need, []string{"sport=the match", "art=the opera"}},
		{"subject and body", "body,subject,spam\nb,s,1\n", need, []string{"1=s\nb"}},
		{"JSON numbers", `{"label":0,"text":"a"}` + "\n" + `{"label":null,"text":"b"}`, need, []string{"0=a", "=b"}},
		{"columns by name", "Art;Kopf;Rumpf\nx;k;r\n", Options{LabelColumn: "art", TextColumns: []string{"RUMPF", "Kopf"}}, []string{"x=r\nk"}},
		{"columns by number", "7,x,a\n8,y,b\n", Options{LabelColumn: "2", TextColumns: []string{"3"}}, []string{"x=a", "y=b"}},
		{"numbers and a header", "text,label\na,x\n", Options{LabelColumn: "2", TextColumns: []string{"1"}}, []string{"x=a"}},
		{"no label column", "id,text\n1,a\n2,\n", Options{}, []string{"=a", "="}},
		{"nothing but empty lines in the sample", strings.Repeat("\n", sampleSize+1) + "a\n", Options{}, []string{"=a"}},
		{"one column", "text\nHello, you\n\"a, b\"\nc\n", Options{}, []string{"=Hello, you", "=a, b", "=c"}},
		{"one column, no header", "Hello, you\nWell then\n\"Yes, do\"\n", Options{}, []string{"=Hello, you", "=Well then", "=Yes, do"}},
		{"a number is a position", "rain\t1\nsun\t0\n", Options{TextColumns: []string{"1"}}, []string{"=rain", "=sun"}},
		{"a later row of usual names", "a,x\nb,y\nc,z\ntype,question\n", need, []string{"a=x", "b=y", "c=z", "type=question"}},
		{"a later row of sure names", "a,x\nreview,y\na,z\nreview,text\n", need, []string{"a=x", "review=y", "a=z", "review=text"}},
		{"a text that is its column's name", "label,text\nham,text\nspam,text\n", need, []string{"ham=text", "spam=text"}},
		{"a column named spam", "spam,body\n1,a\n0,b\n", need, []string{"1=a", "0=b"}},
		{"a total", "1,sum\n1,plus\n2,total\n", need, []string{"1=sum", "1=plus", "2=total"}},
		{"semicolons and many commas", "a;well, yes, so\nb;well, no, so\na;well, oh, so\n", need, []string{"a=well, yes, so", "b=well, no, so", "a=well, oh, so"}},
		{"one column left for the label", "Tweet,Mood\nrain,sad\nsun,glad\nfog,sad\n", need, []string{"sad=rain", "glad=sun", "sad=fog"}},
		{"a backslash before a quote", "label,text\nham,\"a 5\\\" disk, new\"\n", need, []string{`ham=a 5\" disk, new`}},
		{"a title as wide as the table", "Made on Monday, by Ann\nlabel,text\nham,a\n", need, []string{"ham=a"}},
		{"a title as wide, and one sure name", "Open, by Ann\nid,text\n1,a\n", Options{}, []string{"=a"}},
		{"a first JSON object longer than the sample", "[{" + `"label":1,"text":"a"` + strings.Repeat("\n", 2*sampleSize) + "}]", need, []string{"1=a"}},
		{"an empty JSON array", "[]\n", Options{}, nil},
		{"a delimiter given", "ham¦a, b\nspam¦c, d\n", Options{NeedLabel: true, Delimiter: "¦"}, []string{"ham=a, b", "spam=c, d"}},
		{"a header given", "Liste\nBrief,Art\nx,a\ny,b\nz,a\n", Options{NeedLabel: true, Header: true}, []string{"a=x", "b=y", "a=z"}},
		{"no header given", "type,question\nb,x\nb,y\n", Options{NeedLabel: true, NoHeader: true}, []string{"type=question", "b=x", "b=y"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := read(strings.NewReader(c.table), c.opts); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestJSONArrayOnOneLineMayPassTheRowLimit(t *testing.T) {
	object := `{"label":1,"text":"` + strings.Repeat("x", maxRowSize/8) + `"}`
	got, err := read(strings.NewReader("["+strings.Repeat(object+",", 9)+object+"]"), Options{NeedLabel: true})
	if err != nil || len(got) != 10 {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

func TestLateQuotesShowThatATSVNeverQuotes(t *testing.T) {
	table := strings.Repeat("ham\tplain\n", sampleRows) + "ham\t\"Hi\"\nham\tsay \"no\"\nham\t\"Oh\" no\n"
	if got, err := read(strings.NewReader(table), Options{}); err != nil || !slices.Contains(got, `ham="Hi"`) {
		t.Errorf("got %q, %v", got[min(len(got), sampleRows):], err)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	rows := strings.Repeat("sea,waves\nland,hills\n", 6)
	for _, c := range []struct{ name, table, want string }{
		{"unusual header", "Art,Inhalt\nham,a\nspam,b\n", `1 "Art", 2 "Inhalt"`},
		{"unusual label column", "number,text\n7,a\n8,b\n", "Options.LabelColumn"},
		{"unusual text column", "label,words\nham,a\nham,b\n", "Options.TextColumns"},
		{"two label columns", "class,category,text\na,b,c\n", "Options.LabelColumn"},
		{"three columns, no header", "1,ham,a\n2,spam,b\n", `3 "a"`},
		{"a second header", "label,text\nWhere were you?,What did you see there today?\n" + rows, "line 2 is unlike"},
		{"a header of sentences", "Where were you?,What did you see there today?\n" + rows, "Options.NoHeader"},
		{"the header in another case", "label,text\nham,a\nLabel,Text\n", "line 3 is the header"},
		{"row names", "label,text\n1,ham,a\n2,spam,b\n3,ham,c\n", "row names"},
		{"a quote that a later row closes", "label,text\nham,\"a\nham,\"b\"\n", "line 2: a quoted cell"},
		{"a comma after a fastText label", "__label__a,some text\n", "Options.Delimiter"},
		{"JSON with no text", "{\"label\":1,\"text\":\"a\"}\n{\"label\":1}", `line 2 has no "text"`},
		{"NaN in JSON", `{"label":1,"text":"a","score":NaN}`, "NaN"},
		{"no separator", "just some\nlines of text\n", "Options.Lines"},
		{"short row", "label,text\nham,a\nbroken\n", "line 3 has 1 of"},
		{"long row", "text,label\na,ham\nb, c,ham\n", "line 3 has 3 cells"},
		{"open quote", "label,text\nham,a\nham,\"b\nham,c\n", "line 3: a quoted cell"},
		{"open quote on the first line", "ham,\"b\nspam,c\n", "line 1: a quoted cell"},
		{"row past the limit", "ham\ta\nham\t" + strings.Repeat("x", maxRowSize), "line 2: the row is longer"},
		{"first row past the limit", strings.Repeat("x", maxRowSize+1), "line 1: the row is longer"},
		{"UTF-16 with no mark", "h\x00a\x00m\x00,\x00a\x00", "Options.Encoding"},
		{"JSON array cut short", `[{"label":1,"text":"a"}`, "after object 1"},
		{"a JSON array of strings", "[\n\"a\",\n\"b\"\n]", "is not one JSON object"},
		{"two JSON arrays", `[{"label":1,"text":"a"}] [{"label":1,"text":"b"}]`, "goes on after"},
		{"a number in a JSON array", `[{"label":1,"text":"a"},7]`, "line 2 is not one JSON object"},
		{"JSON object past the limit", `[{"label":1,"text":"a"},{"text":"` + strings.Repeat("x", 3*maxRowSize) + `"}]`, "16 MiB"},
		{"an object around the array", "{\n\"rows\": []\n}", "in one array"},
		{"broken JSON", "{\"label\":1,\"text\":\"a\"}\n{\"label\":", "line 2 is not one JSON"},
		{"several JSON labels", `{"label":[1,2],"text":"a"}`, "several values"},
		{"several fastText labels", "__label__a __label__b text", "several labels"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := read(strings.NewReader(c.table), Options{NeedLabel: true}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q in it", err, c.want)
			}
		})
	}
}

func TestDoubtNamesTheOption(t *testing.T) {
	for _, c := range []struct {
		table string
		opts  Options
		want  string
	}{
		{"Hello, you\nWell, then\nYes, do\n", Options{}, "Options.Lines"},
		{"Hello, you, there\nWell, then, go\nYes\n", Options{}, "Options.Lines"},
		{"Ticket\tIssue\nT-1\tmy card was charged twice\n", Options{}, "Options.Header"},
		{"Brief,Art\nx,a\ny,a\n", Options{LabelColumn: "2", TextColumns: []string{"1"}}, "Options.Header"},
		{"a,b\n", Options{LabelColumn: "1", TextColumns: []string{"1"}}, "different columns"},
		{"a,b\n", Options{Header: true, NoHeader: true}, "not both"},
		{"a::b\n", Options{Delimiter: "::"}, "one character"},
	} {
		if _, err := read(strings.NewReader(c.table), c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q in it", c.table, err, c.want)
		}
	}
}

func TestWhatACSVWriterWritesComesBack(t *testing.T) {
	texts := rapid.StringMatching(`[a"][a ,;|"\n]{0,12}[a",]`)
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(delimiters)).Draw(t, "separator"), rapid.Bool().Draw(t, "CRLF")
		records := [][]string{{"label", "text"}}
		var want []string
		for _, text := range rapid.SliceOfN(texts, 1, 10).Draw(t, "texts") {
			records, want = append(records, []string{"ham", text}), append(want, "ham="+text)
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		if got, err := read(&file, Options{NeedLabel: true}); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

// FuzzRead checks that how a table arrives does not change how it is read, and
// that no row is made up.
func FuzzRead(f *testing.F) {
	for _, table := range forms() {
		f.Add(table, true, "", "", "", uint8(0))
		f.Add(table, false, "1", "text", ",", uint8(1))
	}
	f.Fuzz(func(t *testing.T, table string, need bool, label, text, delimiter string, header uint8) {
		opts := Options{NeedLabel: need, LabelColumn: label, TextColumns: strings.Fields(text), Delimiter: delimiter, Header: header == 1, NoHeader: header == 2}
		whole, err := read(strings.NewReader(table), opts)
		trickled, trickledErr := read(iotest.OneByteReader(strings.NewReader(table)), opts)
		if !slices.Equal(whole, trickled) || fmt.Sprint(err) != fmt.Sprint(trickledErr) {
			t.Fatalf("got %q, %v, and then %q, %v", whole, err, trickled, trickledErr)
		}
		lines := 1 + strings.Count(table, "\n") + strings.Count(table, "\r")
		if strings.Contains(table, "[") { // an array has many rows on a line
			lines += strings.Count(table, ",")
		}
		if len(whole) > lines {
			t.Fatalf("%d rows from %d lines", len(whole), lines)
		}
	})
}
