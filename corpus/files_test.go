package corpus_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/spool"
	"github.com/chaff/chaff/tokenize"
)

const table = "label,text\nHam,lunch\n\n SPAM ,\"buy\nnow\"\n"

func piped(opts corpus.Options, content string) corpus.Options {
	opts.Stdin = strings.NewReader(content)
	return opts
}

func TestMessagesAreNotChanged(t *testing.T) {
	one := separator + mail + ">From me\n"
	tree{"one": one, "two.gz": zipped(t, one+one), "a.eml": trap}.enter(t)
	expect(t, classifying(), "one two.gz a.eml", "one", "two.gz:1", "two.gz:2", "a.eml")
	expectData(t, classifying(), "two.gz", one, one)
	expectData(t, piped(classifying(), zipped(t, mail)), "-", mail)
}

func TestSenderCannotChooseHowAMessageIsRead(t *testing.T) {
	for _, content := range []string{
		table, "ham\ta\nspam\tb\n", "ham other\n", "__label__ham a\n", `{"label":1,"text":"a"}`, "",
		boxed("X-Mozilla-Status: 0008"), boxed("X-IMAP: 1 2"), boxed("X-Status: D"),
	} {
		tree{"message": content, "other": mail}.enter(t)
		expectData(t, classifying(), "message", content)
		expectData(t, piped(classifying(), content), "-", content)
	}
	expect(t, piped(learning(), boxed("X-Mozilla-Status: 0008")), "spam=-", "spam -")
}

func TestTextFileIsOneDocument(t *testing.T) {
	tree{"a.txt": trap}.enter(t)
	expect(t, corpus.Options{Kind: tokenize.Text}, "a.txt", "a.txt")
}

func TestLargeMessageIsOnDisk(t *testing.T) {
	large := "Date: 2 Jan 2006 15:04 GMT\n" + mail + strings.Repeat("x", spool.DefaultLimit)
	d := documents(t, piped(classifying(), large), "-")[0]
	if d.Large == nil || d.Data != nil || d.Date().Year() != 2006 {
		t.Fatalf("%d bytes in memory, dated %v", len(d.Data), d.Date())
	}
	if got, err := io.ReadAll(d.Large); err != nil || string(got) != large {
		t.Errorf("got %d bytes of %d, %v", len(got), len(large), err)
	}
}

func TestOneMessageNeedsLittleMemory(t *testing.T) {
	tree{"a": boxed()}.enter(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	n := len(documents(t, piped(classifying(), boxed()), "a", "-"))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; n != 2 || used > 32<<10 {
		t.Errorf("%d documents took %d bytes", n, used)
	}
}

func TestErrorsNameTheFileAndReadingGoesOn(t *testing.T) {
	whole := zipped(t, trap)
	tree{"a": mail, "cut.gz": whole[:len(whole)-4], "b.xlsx": "PK\x03\x04", "c.mbox": "text", "box": trap}.enter(t)
	expect(t, classifying(), "gone cut.gz b.xlsx c.mbox a", "! gone: ", "cut.gz:1", "! cut.gz: is a gzip file that is damaged",
		"! save the sheet as CSV", "! c.mbox: is named as an mbox", "a")
	expect(t, piped(learning(), mail), "a box -", "! a: carries no labels", "! box: carries no labels", "! standard input: carries no labels")
	expect(t, corpus.Options{Encoding: "klingon"}, "a", `! Options.Encoding "klingon"`)
}

func TestCallerMayStopAnywhere(t *testing.T) {
	tree{"D/a.csv": table, "D/b": trap, "D/M/cur/1": mail, "D/M/cur/2": mail, "index": "ham gone/a\nham D/b\nham D/b\n"}.enter(t)
	for stop := 1; stop <= 10; stop++ {
		n := 0
		for d, err := range corpus.Read(sources("D", "index", "gone"), classifying()) {
			if err == nil {
				must(t, d.Close())
			}
			if n++; n == stop {
				break
			}
		}
		if n != stop {
			t.Errorf("got %d results, want %d", n, stop)
		}
	}
}

func TestIndex(t *testing.T) {
	index := "# by date\r\nSPAM ../data/a b\r\nham\t..\\data\\c.csv\r\nham ../data/gone\r\n"
	tree{"full/index": index, "full/list.tsv": index, "data/a b": trap, "data/c.csv": table}.enter(t)
	want := []string{"spam data/a b", "ham data/c.csv", "! line 4: data/gone: "}
	expect(t, learning(), "full/index", want...)
	expect(t, learning(), "full/list.tsv", want...)
	expect(t, classifying(), "full/index", want...)
	expect(t, learning(), "ham=full/index", `! line 2 has the label "spam"`)
}

func TestTablesByNameOrByNeed(t *testing.T) {
	tree{"T/a.CSV": table, "T/b.csv.gz": zipped(t, table), "T/odd": table}.enter(t)
	expect(t, learning(), "T/odd", "ham T/odd:2", "spam T/odd:4")
	expect(t, learning(), "T", "ham T/a.CSV:2", "spam T/a.CSV:4", "ham T/b.csv.gz:2", "spam T/b.csv.gz:4", "- T: 1 files that are no tables")
	expect(t, classifying(), "T/a.CSV T/odd", "ham T/a.CSV:2", "spam T/a.CSV:4", "T/odd")
	expect(t, piped(learning(), "ham,\"Subject: a\nTo: b\"\n"), "-", "ham -:1")
	expect(t, piped(corpus.Options{TextColumns: []string{"text"}}, table), "-", "ham -:2", "spam -:4")
	if d := documents(t, learning(), "T/odd")[0]; !d.Row || !d.Ordered || d.Place != "T/odd" {
		t.Errorf("got %+v", d)
	}
}

func TestTableUnderOneLabel(t *testing.T) {
	tree{"own.csv": table, "bare.csv": "id,text\n1,a\n"}.enter(t)
	expect(t, learning(), "spam=bare.csv spam=own.csv", "spam bare.csv:2", `! own.csv: line 2 has the label "ham", not "spam"`)
	expect(t, corpus.Options{Labelled: true, TextColumns: []string{"text"}}, "spam=own.csv", "spam own.csv:2", "spam own.csv:4")
}

func TestLabelsKeepTheirSpelling(t *testing.T) {
	rows := "Survey\ntext,label\na,Very  Good\nb,ｖｅｒｙ good.\nc,1.0\nd,Caf\xe9\ne,NaN\nf,\n,1\ng,NA\nTotal,7\n"
	expect(t, piped(learning(), rows), "-", "Very Good -:3", "ｖｅｒｙ good. -:4", "1 -:5", "Café -:6", "7 -:11",
		"- -: 1 lines outside the table", "- -: 3 rows with no label", "- -: 1 rows with no text")
	expect(t, piped(learning(), mail), "SPAM=-", "spam -")
}

func TestRepeatsOfTheHeaderAreCounted(t *testing.T) {
	expect(t, piped(learning(), "label,text\nham,a\nlabel,text\nspam,b\n"), "-", "ham -:2", "spam -:4", "- -: 1 lines outside the table")
}

func TestLabelsThatAreNoClassesAreRefused(t *testing.T) {
	numbered := func(rows int) (table string) {
		for i := range rows {
			table += fmt.Sprintf("%d\ttext number %d\n", i+2, i)
		}
		return table
	}
	for _, c := range []struct{ table, column, want string }{
		{numbered(30), "", "30 different labels in 30 rows"},
		{numbered(30), "1", ""},
		{numbered(100), "1", "Options.LabelColumn"},
		{"label\ttext\n3\ta\n4\tb\n3, 4\tc\n", "", `"3, 4" is a list`},
		{"label\ttext\n['x', 'y']\ta\n", "", "is a list"},
		{"label\ttext\nfood\ta\nfood, drink\tb\n", "", ""},
	} {
		var last error
		for _, err := range corpus.Read(sources("-"), piped(corpus.Options{Labelled: true, LabelColumn: c.column}, c.table)) {
			last = err
		}
		if (last == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(last), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.table, last, c.want)
		}
	}
}

func TestTooManyClassesAreRefusedAtOnce(t *testing.T) {
	var rows strings.Builder
	for i := range 2 * classifier.MaxClasses {
		fmt.Fprintf(&rows, "__label__%d text\n", i)
	}
	n := 0
	var last error
	for _, last = range corpus.Read(sources("-"), piped(learning(), rows.String())) {
		n++
	}
	if n != classifier.MaxClasses+1 || last == nil || !strings.Contains(last.Error(), "Options.LabelColumn") {
		t.Errorf("%d results, the last %v", n, last)
	}
}

func TestLines(t *testing.T) {
	expectData(t, piped(corpus.Options{Lines: true}, "\ufeffa,b\r\n\r\n\"c"), "-", "a,b", `"c`)
	expect(t, piped(corpus.Options{Lines: true, Labelled: true}, "a\n\nb\n"), "spam=-", "spam -:1", "spam -:3")
	expect(t, piped(corpus.Options{Lines: true, Labelled: true}, "a\n"), "-", "! lines carry no labels")
}

func TestEncodings(t *testing.T) {
	cyrillic := corpus.Options{Labelled: true, Encoding: "windows-1251"}
	expectData(t, piped(cyrillic, "ham,\xe4\xe0"), "-", "да")
	expectData(t, piped(cyrillic, "\ufeffham,да\xff"), "-", "да\xff")
	expectData(t, piped(cyrillic, mail+"\xe4\xe0"), "ham=-", mail+"\xe4\xe0")
	expectData(t, piped(learning(), "\xff\xfe1\x00,\x00\x34\x04\x30\x04"), "-", "да")
	expectData(t, piped(learning(), "\xfe\xff\x001\x00,\x04\x34\x04\x30"), "-", "да")
}

func TestDate(t *testing.T) {
	want := time.Date(2006, 1, 2, 15, 4, 0, 0, time.UTC)
	for header, want := range map[string]time.Time{
		"Date: Mon, 2 Jan 2006 08:04:00 -0700 (MST)": want,
		"Date: 02 JAN 06 10:04 EST":                  want,
		"Date: Monday, January 2, 2006 3:04 PM":      want,
		"Date: Mon Jan  2 20:34:00 +0530 2006":       want,
		"Date: 2006-01-02T16:04:00+01:00":            want,
		"Date: 1 Jan 1999\nReceived: by a; b;\n 2 Jan 2006 15:04:00 +0000\nReceived: by c; 1 Jan 1999": want,
		"Received: by a; soon\nDate: 2 Jan 2006 15:04 GMT":                                             want,
		"Date: yesterday": {},
		"no header":       {},
	} {
		if got := documents(t, piped(classifying(), header), "-")[0].Date(); !got.Equal(want) {
			t.Errorf("%q: got %v, want %v", header, got, want)
		}
	}
}

func TestANumberIsATotalOnlyBelowATableOfWords(t *testing.T) {
	words := "label,text\n" + strings.Repeat("a,one\nb,two\n", 5)
	tree{"total.csv": words + "Total,10\n", "row.csv": words + "code,404\na,three\n", "codes.csv": words + "a,200\ncode,404\n"}.enter(t)
	for name, want := range map[string]int{"total.csv": 10, "row.csv": 12, "codes.csv": 12} {
		if got := len(documents(t, learning(), name)); got != want {
			t.Errorf("%s has %d rows, want %d", name, got, want)
		}
	}
}

func TestTextThatIsNotUTF8IsPointedOutUntilItsCharsetIsNamed(t *testing.T) {
	const cyrillic = "\xe3\xe4\xe5"
	tree{
		"t.csv": "label,text\na," + cyrillic + "\nb," + cyrillic + "\n", "texts/a/1.txt": cyrillic, "texts/b/1.txt": cyrillic,
		"long/a/1.txt": "x" + strings.Repeat("я", 40_000), "mail/a/1": mail + cyrillic,
	}.enter(t)
	for _, c := range []struct {
		source, encoding string
		want             int
	}{{"t.csv", "", 1}, {"texts", "", 1}, {"t.csv", "windows-1251", 0}, {"texts", "latin1", 0}, {"long", "", 0}, {"mail", "", 0}} {
		var warnings []string
		documents(t, corpus.Options{Labelled: true, Encoding: c.encoding, Warned: func(w string) { warnings = append(warnings, w) }}, c.source)
		if len(warnings) != c.want || c.want > 0 && !strings.Contains(warnings[0], "not UTF-8") {
			t.Errorf("%+v: the warnings are %q", c, warnings)
		}
	}
}
