package tokenize

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
)

var (
	mailSettings = Settings{Kind: Mail}
	text         = Settings{Kind: Text}
)

// sureOf returns the features that are not doubtful.
func sureOf(r *Reading) []Feature {
	return slices.Concat(r.Features[Header], r.Features[Body][:len(r.Features[Body])-r.Doubtful])
}

// names returns the sure features of a document as sorted text.
func names(s Settings, document string) []string {
	reading, described, err := testkit.Must(New(s)).ReadNamed(Document{Data: []byte(document)})
	var all []string
	for _, f := range sureOf(reading) {
		all = append(all, described[f])
	}
	slices.Sort(all)
	return testkit.Must(all, err)
}

func set(s Settings, doc Document) map[Feature]int {
	features, counts := testkit.Must(testkit.Must(New(s)).Features(doc)), map[Feature]int{}
	for _, f := range slices.Concat(features[:]...) {
		counts[f]++
	}
	return counts
}

func wantSame(t *testing.T, s Settings, a, b string) {
	t.Helper()
	if !maps.Equal(set(s, Document{Data: []byte(a)}), set(s, Document{Data: []byte(b)})) {
		t.Errorf("%q and %q differ:\n%q\n%q", a, b, names(s, a), names(s, b))
	}
}

func wantFeatures(t *testing.T, s Settings, document string, want ...string) {
	t.Helper()
	got := names(s, document)
	for _, name := range want {
		if name, absent := strings.CutPrefix(name, "not "); slices.Contains(got, name) == absent {
			t.Errorf("%.80q: %q is wrongly there or missing in %.80q", document, name, got)
		}
	}
}

func TestFeaturesOfAText(t *testing.T) {
	want := []string{"!", `"FREE!"`, "5-digit number", "80086", "calli…", "calling", "calling 80086", "free", "free calling",
		"[ fre]", "[free]", "[ree ]", "[ cal]", "[call]", "[alli]", "[llin]", "[ling]", "[ing ]", "[ 800]", "[8008]", "[0086]", "[086 ]"}
	slices.Sort(want)
	if got := names(text, "FREE! calling 80086"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFeaturesOfAMessage(t *testing.T) {
	wantFeatures(t, mailSettings, "From: Shop <shop@example.org>\nSubject: =?utf-8?q?Sale?=\nContent-Type: multipart/mixed; boundary=b\n\n"+
		"--b\nContent-Type: text/html\n\n<a href='http://shop.example/go/x7?id=9'><img src=cid:1></a>\n"+
		"--b\nContent-Type: application/zip; name=invoice.zip\n\nsecret\n--b--\n",
		"from: shop", "subject: sale", "sale", "field Subject after From", "cid", `"shop.example/go"`, "not x7",
		"part: application/zip", "file name: invoice", "not secret")
}

func TestDisguisesChangeNoFeature(t *testing.T) {
	const plain = "Cheap viagra, pay now"
	for _, disguised := range []string{
		"Ch\u200beap vi\u00adag\u2060ra, p\ufeffay no\ufe0fw",
		"C\u0336he\u0301ap v\u0332i\u0308agra\u20dd, pa\u0489y now",
		"Ｃｈｅａｐ　ｖｉａｇｒａ， ｐａｙ\u00a0ｎｏｗ",
		"𝐂𝐡𝐞𝐚𝐩 𝓿𝓲𝓪𝓰𝓻𝓪, 𝚙𝚊𝚢 ⓝⓞⓦ",
		"Сhеар vіаgrа, рау nоw",
		"Chεαp viαgrα, pay nοw",
		"Ꮯheap viaցra, pay ոօw",
		"🅒heap ᴠɪᴀɢʀᴀ, ⒫⒜⒴ ɴᴏᴡ",
		"C h e a p   v i a g r a ,   p a y   n o w",
		"C.h.e.a.p v-i-a-g-r-a, pay now",
		"Cheap ｖ ｉ ａ ｇ ｒ ａ, pay now",
		"Cheap \u202eyap ,argaiv\u202c now",
		"\u202ewon yap ,argaiv paehC",
	} {
		wantSame(t, text, plain, disguised)
		wantSame(t, mailSettings, "Subject: "+plain+"\n\n"+plain, "Subject: "+disguised+"\n\n"+disguised)
	}
}

func TestRealCyrillicIsUnharmed(t *testing.T) {
	wantFeatures(t, text, "Мой iPhone с ухом, а её сор: Київ і ЙОД", "мой", "iphone", "с", "ухом", "а", "её", "сор", "київ", "і", "йод", "not cop")
	wantSame(t, text, "мій дім", "мiй дiм") // typed with a Latin i
	wantSame(t, text, "мой", "мои\u0306")
}

func TestRightToLeftScriptsAreUnharmed(t *testing.T) {
	wantSame(t, text, "שלום עולם", "\u202eשלום עולם\u202c")
	wantSame(t, text, "عرض خاص", "\u202eعـــرض خـاص")
}

func TestSpacedLetters(t *testing.T) {
	wantSame(t, text, "наш приз", "наш п р и з")
	wantSame(t, text, "free", "ғ ʀ ᴇ ᴇ")
	wantFeatures(t, text, "U.S.A. or 1 2 3 4 5, а я и не знал, 그 때 그 집", "u", "3", "я", "때")
}

func TestReversedPages(t *testing.T) {
	for _, page := range []string{
		"<bdo dir=RTL>(won) y<b>a</b>p</bdo>", "&#x202e;(won)\nyap", `<p style="direction:rtl;unicode-bidi:bidi-override">(won) yap`,
	} {
		wantSame(t, mailSettings, html+"pay (now)", html+page)
	}
}

func TestFolding(t *testing.T) {
	wantFeatures(t, text, "ΟΔΟΣ Straße ﬁn", "οδοσ", "straße", "fin")
	wantFeatures(t, text, "οδος", "οδοσ")
	wantSame(t, text, "caf\xe9 gro\xdf", "café groß") // not UTF-8, so Latin-1
	wantSame(t, text, "don’t say “‘hi’” or \x93bye\x94", `don't say "'hi'" or "bye"`)
}

func TestScriptsWithoutSpacesShareFeatures(t *testing.T) {
	long := "\n" + strings.Repeat("word ", 2*mailPhrases)
	wantFeatures(t, mailSettings, long+"今天免费领取", "免", "免 费", "not 费 天")
	wantFeatures(t, mailSettings, long+"ｶﾞｲﾄﾞを読む", "ガ イ")
	wantFeatures(t, text, "สวัสดี", "ส ว")
}

func TestStemming(t *testing.T) {
	wantFeatures(t, Settings{Kind: Text, Language: "english"}, "Running PONIES", "run", "poni", "run poni")
	wantFeatures(t, Settings{Kind: Text, Language: "russian"}, "книгами", "книг")
	if _, err := New(Settings{Kind: Text, Language: "klingon"}); err == nil || !strings.Contains(err.Error(), "english") {
		t.Errorf("got %v, want a list of the languages", err)
	}
}

func TestEncodedDataIsNoFlood(t *testing.T) {
	var block strings.Builder
	for i := range 500 {
		block.WriteString(strings.Repeat("hQEMA5x+Zk3uT9/b", 3) + string(rune('A'+i%26)) + string(rune('a'+i/26)) + "Qf8C0nWpL4rJ2m\n")
	}
	for _, body := range []string{block.String(), strings.Repeat("a", 40_000), strings.Repeat("я", 40_000)} {
		if got := names(mailSettings, "\n"+body); !slices.Equal(got, []string{"(encoded data)"}) {
			t.Errorf("%.20q… gave %.5q", body, got)
		}
	}
}

func TestHiddenTextCannotVouch(t *testing.T) {
	wantFeatures(t, mailSettings, "Content-Type: text/html\n\nbuy<div style='display:none'>agenda <a href=http://good.example>x</a></div>",
		"buy", "message: hidden text", "not agenda", "not good")
}

func TestExcessIsAFeature(t *testing.T) {
	wantFeatures(t, mailSettings, "\nfirst "+strings.Repeat("word ", maxText/5)+"last", "first", "message: text too large", "not last")
	wantFeatures(t, mailSettings, strings.Repeat("X-Pad: "+strings.Repeat("x ", 400)+"\n", 200)+"Subject: sale\n\nbody", "sale", "body", "message: header too large")
}

func TestCallersFeaturesAreWholeAndApart(t *testing.T) {
	for _, s := range []Settings{text, {Kind: Text, Textbook: true}} {
		if got := set(s, Document{Data: []byte("router"), Features: []string{"router", "two words"}}); len(got) != len(set(s, Document{Data: []byte("router")}))+2 {
			t.Errorf("%+v: got %d features", s, len(got))
		}
	}
}

// The scanner is checked against a plain reading of what a word is.
func TestTextbookWordsAgreeWithANaiveSplit(t *testing.T) {
	s := Settings{Kind: Text, Textbook: true}
	rapid.Check(t, func(t *rapid.T) {
		document := rapid.StringOf(rapid.RuneFrom([]rune("abzAZ09 @[`{/:>\n\x00\x7féЯ中\u200b_"))).Draw(t, "text")
		document = strings.ReplaceAll(document, "b", strings.Repeat("Long", 5))
		want := map[Feature]int{}
		for _, word := range strings.FieldsFunc(document, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
			want[feature(hash([]byte(strings.ToLower(word))), wordKey, Body)]++
		}
		if got := set(s, Document{Data: []byte(document)}); !maps.Equal(got, want) {
			t.Fatalf("got %q", names(s, document))
		}
	})
}

func TestNoAllocationOnceWarm(t *testing.T) {
	tokenizer := testkit.Must(New(mailSettings))
	doc := Document{Data: []byte("From: a@example.org\nSubject: [SPAM] =?koi8-r?q?=CD?=\nContent-Type: text/html\n\n" +
		strings.Repeat("<p style='color:#333;font-size:12px'>Hello, caf&eacute; мир 中文 <a href=http://example.org>12345</a>", 100))}
	if n := testing.AllocsPerRun(10, func() { testkit.Must(tokenizer.Features(doc)) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestEveryPublicFileIsRead(t *testing.T) {
	tokenizer, files := testkit.Must(New(mailSettings)), 0
	testkit.Files(t, "", func(path string, data []byte) {
		files++
		if _, err := tokenizer.Digest(Document{Data: data}); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	})
	if files < 40_000 {
		t.Errorf("only %d files", files)
	}
}

// Every way of getting a document's features must give the same ones.
func FuzzFeatures(f *testing.F) {
	f.Add([]byte("Subject: ***SPAM*** Сhеар 中文\r\nContent-Type: text/html\r\n\r\n<a href=x>v\u0301iagra 123abc</a>\xff"), true)
	f.Add([]byte("f r e e  ᴄ ᴀ s ʜ a.b.c.d \u202e(cba\u202c"), false)
	for _, link := range wrappedLinks {
		f.Add([]byte(html+"<a href="+link+">"+link), true)
	}
	for _, c := range layouts {
		f.Add([]byte(c.message), true)
	}
	f.Add([]byte(">From Ünïcödé ﷺ ｶﾞ\u2003x"), false)
	f.Fuzz(func(t *testing.T, data []byte, isMail bool) {
		s := map[bool]Settings{true: mailSettings, false: text}[isMail]
		tokenizer, doc := testkit.Must(New(s)), Document{Data: data}
		large := Document{Large: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
		digest := testkit.Must(tokenizer.Digest(large))
		want := set(s, doc)
		if !maps.Equal(set(s, Document{Digest: digest}), want) || digest.Identity != testkit.Must(tokenizer.Identity(doc)) {
			t.Error("the digest of the file differs from the document in memory")
		}
		features, described, _ := tokenizer.Describe(doc)
		all := slices.Concat(features[:]...)
		if len(all) != len(want) || slices.ContainsFunc(all, func(f Feature) bool { return want[f] != 1 || described[f] == "" }) {
			t.Errorf("describing gives other features: %v", described)
		}
		_ = new(store.Reading).Unpack(data) // must not panic
	})
}

func TestOnlyTheFirstWordsOfATextHaveGrams(t *testing.T) {
	got := names(text, "Діти "+strings.Repeat("a, ", gramWords-2)+"last beyond")
	got = slices.DeleteFunc(got, func(name string) bool { return name[0] != '[' })
	if want := []string{"[ las]", "[ діт]", "[ast ]", "[last]", "[діти]", "[іти ]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
