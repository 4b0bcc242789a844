package tokenize

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/testkit"
)

const original = "Received: from origin.example by relay.example; Mon, 1 Jan 2024 10:00:00 +0000\n" +
	"From: a@example.org\nTo: b@example.org,\n c@example.org\nDate: Mon, 1 Jan 2024 10:00:00 +0000\n" +
	"Message-ID: <1@example.org>\nSubject: Café plans\n\nHello\nFrom now on\n"

func identityOf(s Settings, document string) Identity {
	return testkit.Must(testkit.Must(New(s)).Identity(Document{Data: []byte(document)}))
}

func with(old, replacement string) string { return strings.Replace(original, old, replacement, 1) }

func TestFormsOfAMessageShareIdentityAndFeatures(t *testing.T) {
	forms := []string{
		strings.ReplaceAll(original, "\n", "\r\n"),
		original + "\n\n",
		strings.TrimSuffix(original, "\n"),
		"From a@example.org Mon Jan  1 10:00:00 2024\n" + with("\nFrom now", "\n>From now"),
		"Return-Path: <a@example.org>\nDelivered-To: b@example.org\nReceived: from relay.example by mx.example\nX-Route: 7\n" + original,
		"ARC-Seal: i=1\nAuthentication-Results: mx.example; spf=pass\n" + original,
		with(",\n c@", ", c@"),
		with("Café plans", "=?utf-8?q?***SPAM***_Caf=C3=A9?= plans"),
	}
	for _, tag := range []string{"***SPAM***", "*****SPAM*****(7.1)", "[SPAM 7.3]", "{Spam?}", "SPAM:", "[Possible Spam] [Bulk]"} {
		forms = append(forms, with("Subject:", "Subject: "+tag))
	}
	for _, field := range strings.Fields(`X-Spam-Flag x-spam-status X-Bogosity X-Rspamd-Score X-CRM114-Status X-DSPAM-Result
		X-Microsoft-Antispam X-Forefront-Antispam-Report X-MS-Exchange-Organization-SCL X-Chaff X-Chaff-Was-X-Spam-Flag Status
		X-Status X-Keywords X-UID X-UIDL X-IMAPbase X-Mozilla-Status X-Gmail-Labels X-GM-THRID Content-Length Lines
		X-SASI-Hits X-UI-Filterresults X-YahooFilteredBulk X-VR-STATUS X-CMAE-Score`) {
		forms = append(forms, field+": YES\n"+original, with("Subject:", field+": YES\n more\nSubject:"), with("\n\n", "\n"+field+": 1\n\n"))
	}
	for _, field := range []string{"Precedence: junk", "X-Gateway-Says: Probable Spam"} {
		forms = append(forms, field+"\n"+original, with("Subject:", field+"\nSubject:"))
	}
	for _, form := range forms {
		if identityOf(mailSettings, form) != identityOf(mailSettings, original) {
			t.Errorf("another identity for %q", form)
		}
		wantSame(t, mailSettings, original, form)
	}
}

func TestTagInAReplyIsNoFeatureButPartOfItsIdentity(t *testing.T) {
	plain, tagged := with("Subject:", "Subject: Re: [club] AW:"), with("Subject:", "Subject: Re: ***SPAM*** [club] AW: {Spam?}")
	wantSame(t, mailSettings, plain, tagged)
	if identityOf(mailSettings, plain) == identityOf(mailSettings, tagged) {
		t.Error("the identity that models have stored has changed")
	}
}

func TestDifferentMessagesDiffer(t *testing.T) {
	seen := map[Identity]bool{}
	for _, message := range []string{
		original, with("From: a", "From: x"), with("To: b", "To: x"), with("Date: Mon", "Date: Tue"), with("<1@", "<2@"),
		with("Café", "Tea"), with("Hello", "Hallo"), with("Hello\n", "Hello\n\n"), with("Subject:", "Subject: [spam-talk]"),
	} {
		id := identityOf(mailSettings, message)
		if seen[id] {
			t.Errorf("%q has the identity of another", message)
		}
		seen[id] = true
	}
}

func TestIdentityOfALargeMessageCoversItsEnd(t *testing.T) {
	message := original + strings.Repeat(strings.Repeat("A", 75)+"\n", 2*mail.Window/70)
	crlf := []byte(strings.ReplaceAll(message, "\n", "\r\n"))
	large := testkit.Must(testkit.Must(New(mailSettings)).Identity(Document{Large: io.NewSectionReader(bytes.NewReader(crlf), 0, int64(len(crlf)))}))
	if large != identityOf(mailSettings, message) || large == identityOf(mailSettings, message+"x") {
		t.Error("the identity depends on the form, or not on the end")
	}
}

func TestCallersIDDecidesAlone(t *testing.T) {
	tokenizer := testkit.Must(New(text))
	a, b := testkit.Must(tokenizer.Identity(Document{ID: "7", Data: []byte("x")})), testkit.Must(tokenizer.Identity(Document{ID: "7"}))
	if a != b || a == identityOf(text, "7") {
		t.Error("an ID depends on the content, or collides with a text")
	}
}

func TestSpellingsOfATextShareAnIdentity(t *testing.T) {
	for _, form := range []string{"cafe\u0301 noir", "caf\xe9 noir", "café\u00a0noir\r\n"} {
		if identityOf(text, form) != identityOf(text, "café noir") {
			t.Errorf("another identity for %q", form)
		}
	}
}
