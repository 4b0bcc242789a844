package mail

import (
	"bytes"
	stdbase64 "encoding/base64"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

// textOf returns the words of a message's text parts, with "|" between parts.
func textOf(data []byte, file *io.SectionReader) (string, Excess) {
	var w Walker
	var parts []string
	excess, _ := w.Walk(data, file, func(p *Part) {
		if words := bytes.Fields(p.Text); len(words) > 0 {
			parts = append(parts, string(bytes.Join(words, []byte(" "))))
		}
	})
	return strings.Join(parts, "|"), excess
}

func asFile(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func encoded(text string) string { return stdbase64.StdEncoding.EncodeToString([]byte(text)) }

const (
	mixed = "Content-Type: multipart/mixed; boundary=b\n\n"
	in64  = "Content-Transfer-Encoding: base64\n\n"
)

var messages = []struct{ name, message, want string }{
	{"plain", "Subject: x\n\nhello\n", "hello"},
	{"no header", "just some text\n", "just some text"},
	{"prose that begins with From", "From here on it is text\nand more\n", "From here on it is text and more"},
	{"envelope line", "From a@example.org Mon Jan  1 00:00:00 2024\nSubject: x\n\nhello", "hello"},
	{"no blank line", "Subject: x\nhello there\nto : you\n", "hello there to : you"},
	{"link straight after the header", "Subject: x\nhttp://example.org/\n", "http://example.org/"},
	{"unindented continuation", "Subject: one\ntwo\n" + in64 + encoded("hello"), "hello"},
	{"unindented parameter", "Content-Type: multipart/mixed;\nboundary=b\n\n--b\n" + in64 + encoded("hello") + "\n--b--\n", "hello"},
	{"space before the colon", "Content-Transfer-Encoding : base64\n\n" + encoded("hello"), "hello"},
	{"preamble and epilogue are not shown", mixed + "pre\n--b\n\nhello\n--b--\npost\n", "hello"},
	{"no closing boundary", mixed + "--b\n\none\n--b\n\ntwo\n", "one|two"},
	{"boundary that never comes", mixed + "hello\n", "hello"},
	{"no boundary parameter", "Content-Type: multipart/mixed\n\nhello\n", "hello"},
	{"part after the closing boundary", mixed + "--b\n\none\n--b--\n--b\n\ntwo\n", "one|two"},
	{"unquoted = in a boundary", "Content-Type: multipart/mixed; boundary=--=_a=1\n\n----=_a=1\n" + in64 + encoded("hello"), "hello"},
	{"repeated parameter", "Content-Type: multipart/mixed; boundary=b; boundary=c\n\n--b\n" + in64 + encoded("hello"), "hello"},
	{"split parameter", "Content-Type: multipart/mixed; boundary*1=c; BOUNDARY*0*=''%62\n\n--bc\n" + in64 + encoded("hello"), "hello"},
	{"outer boundary is a prefix of the inner", mixed + "--b\nContent-Type: multipart/alternative; boundary=b2\n\n--b2\n\none\n--b\n\ntwo\n--b--", "one|two"},
	{"attachment", mixed + "--b\nContent-Type: image/png\n" + in64 + encoded("secret") + "\n--b\n\nhello\n--b--", "hello"},
	{"attached message", mixed + "--b\nContent-Type: message/rfc822\n\n" + in64 + encoded("hello") + "\n--b--", "hello"},
	{"encoded attached message", "Content-Type: message/rfc822\n" + in64 + encoded(in64+encoded("hello")), "hello"},
	{"digest", "Content-Type: multipart/digest; boundary=b\n\n--b\n\nSubject: x\n\nhello\n--b--", "hello"},
	{"junk in base64", in64 + "aG*Vs\nbG!8g d29y\xffbGQ", "hello world"},
	{"base64 in pieces", in64 + encoded("a") + encoded("bc") + "\n" + encoded("def"), "abcdef"},
	{"junk in quoted-printable", "Content-Transfer-Encoding: Quoted-Printable\n\nhe= \nllo =3d =zz 1=", "hello = =zz 1"},
	{"KOI8-R", "Content-Type: text/plain; charset=KOI8-R\n\n\xcd\xc9\xd2", "мир"},
	{"GB2312", "Content-Type: text/plain; charset=\"gb2312\"\n\n\xd6\xd0\xce\xc4", "中文"},
	{"ISO-2022-JP", "Content-Type: text/plain; charset=iso-2022-jp\n\n\x1b$BF|K\\\x1b(B", "日本"},
	{"UTF-16 with a mark", "Content-Type: text/plain; charset=utf-16\n" + in64 + encoded("\xff\xfeh\x00i\x00"), "hi"},
	{"UTF-16 without one", "Content-Type: text/plain; charset=utf-16\n" + in64 + encoded("\x00h\x00i"), "hi"},
	{"charset in a meta element", "Content-Type: text/html\n\n<meta charset='koi8-r'>\xcd\xc9\xd2", "<meta charset='koi8-r'>мир"},
	{"UTF-7", "Content-Type: text/plain; charset=utf-7\n\ncaf+AOk- 1+-1 +2D3eAA.", "café 1+1 😀."},
	{"spaces in a type", "Content-Type: multipart (a) / mixed; boundary=b\n\n--b\n" + in64 + encoded("hello"), "hello"},
	{"comments that touch a value", "Content-Type: text/plain; (charset=x) charset(a)=(b)koi8-r(c (d))\n\n\xcd\xc9\xd2", "мир"},
	{"comment that touches a boundary", "Content-Type: multipart/mixed; boundary=b(c)\n\n--b\n\none\n--b(c)\n\ntwo\n--b--", "one|two"},
	{"flowed", "Content-Type: text/plain; format=flowed\n\none \ntwo", "one two"},
	{"flowed with delsp", "Content-Type: text/plain; Format=Flowed; DelSp=Yes\n\nlot \n tery  \nwin \n> jack \n> pot\n-- \nme", "lottery win > jackpot -- me"},
	{"invitation", "Content-Type: application/ics\n\nBEGIN:VEVENT\nUID:7\nSUMMARY;X=\"a:b\":Lot\n tery\\, big\\nwin\n" +
		"ORGANIZER;CN=Ann:mailto:a\nX-ALT-DESC;FMTTYPE=text/html:<b>x</b>\nEND:VEVENT\n", "Lottery, big win Ann mailto:a|<b>x</b>"},
	{"message known by its name", "Content-Type: application/octet-stream; name=A.EML\n" + in64 + encoded(in64+encoded("hello")), "hello"},
	{"text known by its encoded name", "Content-Type: application/x-file; name=\"=?utf-8?q?a=2Etxt?=\"\n\nhello", "hello"},
	{"other file", "Content-Type: application/octet-stream; name=a.txt.zip\n\nsecret", ""},
	{"unknown charset", "Content-Type: text/plain; charset=martian\n\ncafé", "café"},
	{"charset that browsers discard", "Content-Type: text/plain; charset=iso-2022-kr\n\ncafé", "café"},
}

func TestTextIsReadDespiteDamage(t *testing.T) {
	for _, c := range messages {
		for _, end := range []string{"\n", "\r\n"} {
			message := []byte(strings.ReplaceAll(c.message, "\n", end))
			if got, _ := textOf(message, nil); got != c.want {
				t.Errorf("%s, with %q: got %q, want %q", c.name, end, got, c.want)
			}
		}
	}
}

func TestEncodedWords(t *testing.T) {
	for value, want := range map[string]string{
		"plain? yes":                                    "plain? yes",
		"a =?UTF-8?Q?caf=C3=A9_noir?= b":                "a café noir b",
		"=?utf-8?q?caf=C3?=\r\n =?utf-8?q?=A9?=":        "café",
		"=?gb2312?B?1tDO?= =?GB2312?B?xA==?=":           "中文",
		"=?koi8-r?q?=CD?= =?iso-8859-1*fr?q?=E9?=":      "мé",
		"=?utf-8?x?unknown?= =? and =?utf-8?q?unclosed": "=?utf-8?x?unknown?= =? and =?utf-8?q?unclosed",
	} {
		var d Decoder
		if got := string(d.AppendValue(nil, []byte(value))); got != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestFileNames(t *testing.T) {
	for params, want := range map[string]string{
		"filename*=koi8-r'ru'%CD%C9%D2.zip":                   "мир.zip",
		"filename*0*=iso-8859-1''l'%E9t; filename*1*=%E9.zip": "l'été.zip",
		"filename=copy(1).zip":                                "copy(1).zip",
		"filename=a.zip(comment); size=1":                     "a.zip",
	} {
		var got string
		var w Walker
		_, err := w.Walk([]byte("Content-Disposition: attachment; "+params+"\n\n"), nil, func(p *Part) { got = string(p.Filename) })
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v", params, got, err)
		}
	}
}

func TestAPartLongerThanAWindowIsReadOn(t *testing.T) {
	text := strings.Repeat(" ", 2*Window) + "hello"
	for _, message := range []string{"\n" + text, in64 + "\n" + encoded(text), mixed + "--b\n\n" + text + "\n--b--\n"} {
		inMemory, _ := textOf([]byte(message), nil)
		if fromFile, _ := textOf(nil, asFile([]byte(message))); inMemory != "hello" || fromFile != "hello" {
			t.Errorf("%.40q: got %.40q in memory and %.40q from a file", message, inMemory, fromFile)
		}
	}
}

func TestTextPastALimitIsStillRead(t *testing.T) {
	var deep strings.Builder
	for i := range maxDepth + 10 {
		fmt.Fprintf(&deep, "Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n", i, i)
	}
	for message, want := range map[string]Excess{
		deep.String() + "\nhello": TooDeep,
		mixed + strings.Repeat("--b\nContent-Type: image/png\n\nx\n", maxParts+10) + "--b\n\nhello": TooManyParts,
		strings.Repeat("X-Pad: x\n", 3*maxFields) + in64 + encoded("hello"):                         HeaderTooLarge,
		mixed + "--b\n\n" + strings.Repeat(" ", Window+10) + "\n--b\n\nhello":                       TextTooLarge,
	} {
		if got, excess := textOf([]byte(message), nil); !strings.HasSuffix(got, "hello") || excess != want {
			t.Errorf("limit %b: got excess %b, and text that ends in %q", want, excess, got[max(0, len(got)-20):])
		}
	}
}

func TestBoundaryIsFoundWhereverAWindowEnds(t *testing.T) {
	for _, edge := range []int{Window - maxDelimiter, Window, 2*Window - 2*maxDelimiter, 3 * Window} {
		for size := edge - 6; size < edge+3; size++ {
			message := []byte(mixed + "--b\nContent-Type: image/png\n\n" + strings.Repeat("A", size) + "\n--b\n\nhello\n--b--\n")
			inMemory, _ := textOf(message, nil)
			if fromFile, excess := textOf(nil, asFile(message)); inMemory != "hello" || fromFile != "hello" || excess != 0 {
				t.Fatalf("after %d bytes: got %q in memory, %q from a file, excess %b", size, inMemory, fromFile, excess)
			}
		}
	}
}

func TestShortFileIsAnError(t *testing.T) {
	var w Walker
	if _, err := w.Walk(nil, io.NewSectionReader(strings.NewReader("Subject: x\n"), 0, 100), func(*Part) {}); err == nil {
		t.Error("no error for a file that ends before its size")
	}
}

func originalOf(message string) (got string) {
	testkit.Must(0, Original(Message{Data: []byte(message)}, func(m Message) error {
		got = string(m.Data)
		return nil
	}))
	return got
}

func TestOnlyATrueReportIsUnwrapped(t *testing.T) {
	const original, received = "Subject: offer\n\nbuy now\n", "Received: from a.example by mx.example.org\n"
	report := testkit.Report(original)
	for _, form := range []string{report, "Return-Path: <a@example.org>\n" + report, "X-Chaff: spam\n" + report, testkit.Report("X-Chaff: ham\n" + original)} {
		if got := originalOf(form); got != original && got != original+"\n" {
			t.Errorf("%q gives %q", form, got)
		}
	}
	for name, forged := range map[string]string{
		"delivered":       received + report,
		"relayed":         strings.Replace(report, "Subject: report", received+"Subject: report", 1),
		"with no trace":   report[strings.Index(report, "Subject: report"):],
		"by another name": strings.Replace(report, "from localhost by", "from a.example by", 1),
		"not marked":      strings.Replace(report, "; x-spam-type=original", "", 1),
	} {
		if got := originalOf(forged); got != forged {
			t.Errorf("%s: unwrapped to %q", name, got)
		}
	}
	if got := originalOf(testkit.Report(strings.ReplaceAll(report, "-b", "-c"))); !strings.Contains(got, "This is spam.") {
		t.Errorf("a report inside a report was unwrapped to %q", got)
	}
}

func FuzzAddressAndAttached(f *testing.F) {
	f.Add([]byte(`"a@b" <c@d.example> (e)`))
	f.Add([]byte("Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: message/rfc822\n\nSubject: a\n\nb\n--b--\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if name, address := SplitAddress(data); !bytes.Contains(data, name) || !bytes.Contains(data, address) || (len(address) > 0) != bytes.Contains(address, []byte("@")) {
			t.Errorf("got %q and %q", name, address)
		}
		if messages, err := Attached(Message{Data: data}); err != nil || len(bytes.Join(messages, nil)) > len(data) {
			t.Errorf("got %q, %v", messages, err)
		}
	})
}

func FuzzWalk(f *testing.F) {
	for _, c := range messages {
		f.Add([]byte(c.message))
	}
	f.Add([]byte(testkit.Report("Subject: x\n")))
	f.Fuzz(func(t *testing.T, message []byte) {
		before := bytes.Clone(message)
		inMemory, _ := textOf(message, nil)
		if fromFile, _ := textOf(nil, asFile(message)); inMemory != fromFile {
			t.Errorf("in memory %q, from a file %q", inMemory, fromFile)
		}
		var d Decoder
		d.AppendValue(nil, []byte(originalOf(string(message))))
		if !bytes.Equal(message, before) {
			t.Error("the message was changed")
		}
	})
}
