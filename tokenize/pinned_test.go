package tokenize

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

// Stored models hold these numbers, so none may ever change. There is one for
// each kind of feature.
func TestFeaturesArePinned(t *testing.T) {
	const message = "From: Ann <ann@example.org>\nSubject: FREE!! extraordinary 2027 Grüße 免费\nContent-Type: multipart/mixed; boundary=b\n\n" +
		"--b\nContent-Type: text/html; name=offer.html\n\n<p style=display:none>secret</p><a href=http://shop.example/x>" +
		"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa</a>\n--b--\n"
	_, names, err := testkit.Must(New(mailSettings)).Describe(Document{Data: []byte(message), Features: []string{"product:router"}})
	testkit.Check(t, err)
	_, ofText, err := testkit.Must(New(text)).Describe(Document{Data: []byte("free")})
	testkit.Check(t, err)
	maps.Copy(names, ofText)
	got := map[string]Feature{}
	for f, name := range names {
		got[name] = f
	}
	for name, want := range map[string]Feature{
		"!":                           0x55f7826600,
		"(encoded data)":              0x4f4df9f47a,
		"4-digit number":              0x77417052a4,
		"\"FREE!!\"":                  0x377d77e548,
		"\"shop.example/x\"":          0xdb397a412c,
		"[ fre]":                      0x9abdfeb86b,
		"extraordinary":               0x94d1260b44,
		"extra…":                      0xd6322e7b9a,
		"field Subject after From":    0x1dbfc632db,
		"file name: offer":            0xfb76e11a64,
		"form of from: Aa <a@":        0x99b51b0e45,
		"free extraordinary":          0xba230e42ca,
		"free":                        0x108904ce36,
		"from: \"<ann@example.org>\"": 0xe61b1b84ab,
		"from: ann":                   0x14005585b1,
		"gruße":                       0xbe5072c322,
		"message: hidden text":        0x6969be642,
		"part: text/html":             0x8e50d66cfa,
		"product:router":              0x2dc1f58268,
		"subject: free":               0xc3d207d997,
		"免 费":                         0x36e10b0b12,
		"免":                           0x8688e78a12,
	} {
		if got[name] != want {
			t.Errorf("%q is %#x, want %#x", name, got[name], want)
		}
	}
}

func TestIdentitiesArePinned(t *testing.T) {
	for _, c := range []struct {
		settings Settings
		doc      Document
		hashed   string
	}{
		{text, Document{Data: []byte("café\r\nnoir\n")}, "tcafé\nnoir"},
		{text, Document{Data: []byte("café"), ID: "7", Features: []string{"x"}}, "i7"},
		{mailSettings, Document{Data: []byte("Subject: [SPAM] a b\nTo: c\nFrom: d\n\n>From e\n\n")}, "md\nc\n\n\nab\nFrom e"},
	} {
		want := fmt.Sprintf("%.16x", sha256.Sum256([]byte(c.hashed)))
		if got := testkit.Must(testkit.Must(New(c.settings)).Identity(c.doc)).String(); got != want {
			t.Errorf("%q: got %s, want %s", c.hashed, got, want)
		}
	}
	own := testkit.Must(testkit.Must(New(text)).Identity(Document{Data: []byte("a"), Features: []string{"y", "x"}}))
	content := sha256.Sum256([]byte("ta"))
	if want := fmt.Sprintf("%.8x%.8x", content, sha256.Sum256(append(content[:], "\x01x\x01y"...))); own.String() != want {
		t.Errorf("with the caller's features: got %s, want %s", own, want)
	}
}
