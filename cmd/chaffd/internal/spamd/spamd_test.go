package spamd

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

func wantReply(t *testing.T, address, request, pattern string) {
	t.Helper()
	reply, err := servertest.Exchange(address, request)
	if err != nil || !regexp.MustCompile(`\A`+pattern+`\z`).MatchString(reply) {
		t.Errorf("%.60q: the reply is %.400q, %v, want %s", request, reply, err, pattern)
	}
}

func compress(text string) string {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func stamped(t *testing.T, core *server.Core, message string) string {
	var out strings.Builder
	_, err := spam.Filter(&out, strings.NewReader(message), mailtest.Open(t, core.Store.Path("")), spam.Full)
	testkit.Check(t, err)
	return out.String()
}

const (
	isSpam  = `SPAMD/1\.1 0 EX_OK\r\nSpam: True ; \d+\.\d / 5\.0\r\n`
	notSpam = `SPAMD/1\.1 0 EX_OK\r\nSpam: False ; -?\d+\.\d / 5\.0\r\n`
	oneLine = ` [^\r\n]+\r\n`
)

func TestVerbs(t *testing.T) {
	core := servertest.Learning(t)
	address, ask := servertest.Start(t, New(core)), servertest.Spamd
	bad, good := mailtest.Spam(t), mailtest.Ham(t)
	large := bad + strings.Repeat("\n", 2*server.InMemory)
	content := func(text string) string {
		return fmt.Sprintf("Content-length: %d\r\n\r\n%s", len(text), regexp.QuoteMeta(text))
	}
	header, _, _ := strings.Cut(stamped(t, core, large), "\n\n")
	for _, c := range [][2]string{
		{"", ""},
		{"PING SPAMC/1.5\r\n\r\n", `SPAMD/1\.5 0 PONG\r\n`},
		{"PING SPAMC/1.2\r\n", `SPAMD/1\.5 0 PONG\r\n`},
		{"SKIP SPAMC/1.5\r\n\r\n", ""},
		{ask("CHECK", bad), isSpam + `\r\n`},
		{ask("CHECK", good, "Unknown: header"), notSpam + `\r\n`},
		{ask("CHECK", ""), notSpam + `\r\n`},
		{ask("CHECK", good+spam.GTUBE), isSpam + `\r\n`},
		{ask("SYMBOLS", bad), isSpam + content("CHAFF_SPAM")},
		{ask("REPORT", good), notSpam + `Content-length: \d+\r\n\r\nchaff: ham; .*\n`},
		{ask("REPORT_IFSPAM", good), notSpam + content("")},
		{ask("REPORT_IFSPAM", bad), isSpam + `Content-length: \d+\r\n\r\nchaff: spam; .*\n`},
		{ask("PROCESS", bad), isSpam + content(stamped(t, core, bad))},
		{ask("PROCESS", compress(bad), "Compress: zlib"), isSpam + content(stamped(t, core, bad))},
		{ask("HEADERS", large), isSpam + content(header+"\n\n")},
		{ask("TELL", good, "Message-class: ham", "Set: remote"), `SPAMD/1\.1 0 EX_OK\r\n` + content("")},
		{ask("TELL", good, "Message-class: HAM", "Set: remote, local"), `SPAMD/1\.1 0 EX_OK\r\nDidSet: local\r\n` + content("")},
		{ask("TELL", good, "Remove: local"), `SPAMD/1\.1 0 EX_OK\r\nDidRemove: local\r\n` + content("")},
		{ask("TELL", good, "Remove: local"), `SPAMD/1\.1 0 EX_OK\r\n` + content("")},
	} {
		wantReply(t, address, c[0], c[1])
	}
	if reply, err := servertest.Exchange(address, ask("PROCESS", large)); err != nil || !strings.HasSuffix(reply, "\r\n\r\n"+stamped(t, core, large)) {
		t.Errorf("a large message came back as %d other bytes, %v", len(reply), err)
	}
}

// Exim sends its spool file, which begins with a "From " line, and reads the
// reply with scanf.
func TestExim(t *testing.T) {
	address := servertest.Start(t, New(servertest.Learning(t)))
	message := "From a@example.org Mon Jan 04 09:00:00 2027\nX-Envelope-From: <a@example.org>\n" + mailtest.Spam(t)
	reply, err := servertest.Exchange(address, fmt.Sprintf("REPORT SPAMC/1.2\r\nUser: nobody\r\nContent-length: %d\r\n\r\n%s", len(message), message))
	testkit.Check(t, err)
	var flag string
	var score, threshold float64
	if _, err := fmt.Sscanf(reply, "SPAMD/1.1 0 EX_OK\nSpam: %s ; %f / %f\n", &flag, &score, &threshold); err != nil || score < threshold {
		t.Errorf("the reply is %q: %v", reply, err)
	}
}

// Haraka sends no length, puts fields of its own first, and half-closes.
func TestHaraka(t *testing.T) {
	address := servertest.Start(t, New(servertest.Learning(t)))
	wantReply(t, address,
		"HEADERS SPAMC/1.4\r\nUser: ann@example.org\r\n\r\nX-Envelope-From: a@example.org\r\nX-Haraka-UUID: 1F.1\r\n"+strings.ReplaceAll(mailtest.Spam(t), "\n", "\r\n"),
		isSpam+`Content-length: \d+\r\n\r\nX-Spam-Flag: YES\r\nX-Spam-Status: Yes, .* tests=CHAFF_SPAM\r\n(.+\r\n)+\r\n`)
}

func TestRefusals(t *testing.T) {
	store := servertest.Store(t)
	address, ask := servertest.Start(t, New(server.New(server.Config{Store: store, MaxSize: 10_000}))), servertest.Spamd
	large := strings.Repeat("a", 10_001)
	for _, c := range [][2]string{
		{"POST / HTTP/1.1\r\n\r\n", "76 EX_PROTOCOL"},
		{"CHECK SPAMC/1.5\r\n", "76 EX_PROTOCOL"},
		{"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", "76 EX_PROTOCOL"},
		{"PROCESS SPAMC/1.5\r\nContent-length: 99\r\n\r\ncut short", "76 EX_PROTOCOL"},
		{ask("CHECK", "a", "User: "+large+large), "76 EX_PROTOCOL"},
		{ask("CHECK", "a", strings.Repeat("A: b\r\n", maxHeaders)+"A: b"), "76 EX_PROTOCOL"},
		{ask("CHECK", "a", "Compress: gzip"), "76 EX_PROTOCOL"},
		{ask("TELL", "a", "Set: local", "Remove: local"), "76 EX_PROTOCOL"},
		{ask("CHECK", large), "65 EX_DATAERR"},
		{"CHECK SPAMC/1.5\r\n\r\n" + large, "65 EX_DATAERR"},
		{ask("CHECK", compress(large), "Compress: zlib"), "65 EX_DATAERR"},
		{ask("CHECK", "not zlib", "Compress: zlib"), "65 EX_DATAERR"},
		{ask("PROCESS", compress("cut short")[:12], "Compress: zlib"), "65 EX_DATAERR"},
		{ask("TELL", "a", "Set: local"), "65 EX_DATAERR"},
		{ask("TELL", "a", "Set: local", "Message-class: spam"), "69 EX_UNAVAILABLE"},
	} {
		wantReply(t, address, c[0], `SPAMD/1\.1 `+c[1]+oneLine)
	}
	testkit.Check(t, os.Remove(store.Path("")))
	wantReply(t, address, ask("PROCESS", "a"), `SPAMD/1\.1 75 EX_TEMPFAIL`+oneLine)
}

func TestStalledClientIsTimedOut(t *testing.T) {
	address := servertest.Start(t, New(server.New(server.Config{Store: servertest.Store(t), Timeout: 10 * time.Millisecond})))
	conn, err := servertest.Begin(address, "CHECK SPAMC/1.5\r\n\r\nSubject: a")
	testkit.Check(t, err)
	defer func() { _ = conn.Close() }()
	if reply, err := io.ReadAll(conn); !strings.HasPrefix(string(reply), "SPAMD/1.1 79 EX_TIMEOUT") {
		t.Errorf("the reply is %q, %v", reply, err)
	}
}

func TestBodySizeAcrossWindows(t *testing.T) {
	for shift := range 6 {
		message := strings.Repeat("a", mail.Window-shift) + "\r\n\r\nbody\n\n"
		if got, err := bodySize(classifier.Document{Data: []byte(message)}); got != 6 {
			t.Errorf("shifted by %d, the body has %d bytes, %v", shift, got, err)
		}
	}
}

// Whatever arrives, the reply is a failure of one line or has its exact length.
func FuzzRequest(f *testing.F) {
	for _, verb := range verbs {
		f.Add(servertest.Spamd(verb, "Subject: a\r\nX-Spam-Flag: NO\n\r\nb\n\nc", "User: ann", "Set: local", "Message-class: spam"))
	}
	f.Add(servertest.Spamd("PROCESS", compress("Subject: a\n\nb"), "Compress: zlib"))
	s := New(server.New(server.Config{Store: servertest.Store(f), MaxSize: 1 << 16}))
	failed := regexp.MustCompile(`\ASPAMD/1\.1 \d\d EX_[A-Z]+` + oneLine + `\z`)
	f.Fuzz(func(t *testing.T, sent string) {
		var out strings.Builder
		in := bufio.NewReader(strings.NewReader(sent))
		r, err := readRequest(in)
		if err == nil {
			err = s.answer(in, &out, server.Request{User: r.user}, &r)
		}
		head, content, _ := strings.Cut(out.String(), "\r\n\r\n")
		switch {
		case err != nil && (out.Len() > 0 || !failed.MatchString(failure(err)) || strings.Contains(err.Error(), "internal error")):
			t.Errorf("the reply is %q and then %q", out.String(), failure(err))
		case strings.Contains(head, "Content-length") && !strings.HasSuffix(head, fmt.Sprint(": ", len(content))):
			t.Errorf("the reply is %q", out.String())
		}
	})
}
