package milter

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/d--j/go-milter"

	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

func TestMain(m *testing.M) {
	milter.LogWarning = func(string, ...any) {}
	m.Run()
}

func connect(t *testing.T, config server.Config, rejectAt float64, options ...milter.Option) *servertest.MTA {
	if config.Store == nil {
		config.Store = servertest.Store(t)
	}
	mta, err := servertest.DialMilter(servertest.Start(t, New(server.New(config), rejectAt)), options...)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = mta.Close() })
	return mta
}

// send checks the SMTP code and the header.
func send(t *testing.T, mta *servertest.MTA, message string, code uint16, pattern string) {
	t.Helper()
	action, fields, err := mta.Send(message)
	testkit.Check(t, err)
	var header strings.Builder
	for _, f := range fields {
		header.WriteString(f.Name + ":" + f.Value + "\n")
	}
	if action.SMTPCode != code || !regexp.MustCompile(`\A`+pattern).MatchString(header.String()) {
		t.Errorf("the action is %+v, and the header\n%.1000s\nwant %d and %s", action, header.String(), code, pattern)
	}
}

const forged = "x-spam-flag: NO\nSubject: a\nX-Spam-Flag:first\n\tfolded\nX-Chaff-Was-X-Chaff: b\nX-Spam-Level:\nX-Chaff: ham\n\n"

func TestStamp(t *testing.T) {
	for name, c := range map[string]struct {
		options []milter.Option
		space   string
	}{
		"current":   {},
		"version 2": {[]milter.Option{milter.WithMaximumVersion(2), milter.WithProtocols(0), milter.WithActions(neededActions)}, " "},
	} {
		t.Run(name, func(t *testing.T) {
			mta := connect(t, server.Config{}, 0, c.options...)
			send(t, mta, forged+spam.GTUBE, 250, `X-Spam-Flag: YES\nX-Spam-Status: Yes, .*\nX-Spam-Level: \*+\nX-Chaff: spam; .*\n`+
				`X-Chaff-Was-x-spam-flag: NO\nX-Chaff-Was-X-Spam-Flag:`+c.space+`first\n\tfolded\nX-Chaff-Was-X-Chaff-Was-X-Chaff: b\n`+
				`X-Chaff-Was-X-Spam-Level:`+c.space+`\nX-Chaff-Was-X-Chaff: ham\nSubject: a\n\z`)
			send(t, mta, mailtest.Ham(t), 250, `X-Spam-Status: No, .*\n.*\nX-Chaff: ham; .*\n[^X]`)
			send(t, mta, "", 250, `X-Spam-Status: No, .*\n.*\nX-Chaff: unsure; .*\n\z`)
		})
	}
}

func TestTrial(t *testing.T) {
	send(t, connect(t, server.Config{Mode: spam.Trial}, 0), forged, 250,
		`X-Chaff: .*\nX-Chaff-Was-X-Chaff-Was-X-Chaff: b\nX-Chaff-Was-X-Chaff: ham\nx-spam-flag: NO\n`)
}

func TestReject(t *testing.T) {
	mta := connect(t, server.Config{}, spam.MaxPoints)
	send(t, mta, "Subject: a\n\n"+spam.GTUBE, 550, `Subject: a\n\z`)
	send(t, mta, mailtest.Spam(t), 250, `X-Spam-Flag: YES\n`)
}

func TestOutgoingMailIsLeftAlone(t *testing.T) {
	mta := connect(t, server.Config{}, spam.Required)
	mta.Macros.Set(milter.MacroAuthAuthen, "ann")
	send(t, mta, "Subject: a\n\n"+spam.GTUBE, 250, `Subject: a\n\z`)
}

func TestAbortedMessageLeavesNothing(t *testing.T) {
	mta := connect(t, server.Config{}, 0)
	must := func(_ *milter.Action, err error) { testkit.Check(t, err) }
	must(mta.Mail("a@example.org", ""))
	must(mta.Rcpt("b@example.org", ""))
	must(mta.DataStart())
	must(mta.HeaderField("X-Chaff", spam.GTUBE, nil))
	testkit.Check(t, mta.Abort(nil))
	send(t, mta, mailtest.Ham(t), 250, `X-Spam-Status: No, .*\n.*\n.*\n[^X]`)
}

func TestLimits(t *testing.T) {
	message := mailtest.Spam(t)
	mta := connect(t, server.Config{MaxSize: int64(2 * len(message))}, 0)
	send(t, mta, message+strings.Repeat("\n", 200_000), 250, `X-Spam-Flag: YES\n`)
	send(t, mta, strings.Repeat("X-Chaff: "+strings.Repeat("a", 900)+"\n", 100), 451, `X-Chaff: a`)
}

func TestFieldLargerThanAPacket(t *testing.T) {
	address := servertest.Start(t, New(server.New(server.Config{Store: servertest.Store(t)}), 0))
	field := packet("LX-Long\x00" + strings.Repeat("a", 2*usualPacket) + spam.GTUBE + "\x00")
	reply, err := servertest.Exchange(address, offer+packet("M<a>\x00")+field+packet("N")+packet("E"))
	if !strings.Contains(reply, "X-Spam-Flag\x00 YES") {
		t.Errorf("the reply is %q, %v", reply, err)
	}
}

func TestFailureIsLeftToTheMailServer(t *testing.T) {
	store := servertest.Store(t)
	mta := connect(t, server.Config{Store: store}, 0)
	testkit.Check(t, os.Remove(store.Path("")))
	if action, _, err := mta.Send(mailtest.Ham(t)); err == nil {
		t.Errorf("without a model the action is %+v, want a closed connection", action)
	}
}

func TestStalledClientIsDropped(t *testing.T) {
	address := servertest.Start(t, New(server.New(server.Config{Store: servertest.Store(t), Timeout: 10 * time.Millisecond}), 0))
	conn, err := servertest.Begin(address, offer+packet("M<a>\x00")[:6])
	testkit.Check(t, err)
	defer func() { _ = conn.Close() }()
	if _, err := io.ReadAll(conn); os.IsTimeout(err) {
		t.Error("the connection stayed open")
	}
}

func packet(content string) string {
	return string(binary.BigEndian.AppendUint32(nil, uint32(len(content)))) + content
}

var offer = packet("O\x00\x00\x00\x06\x00\x00\x01\xff\x00\x1f\xff\xff")

// No packets may end the process, or keep the next client from being served.
func FuzzPackets(f *testing.F) {
	f.Add("M<a>\x00", "LX-Chaff\x00b\x00", "E", "")
	for _, content := range []string{"", "C", "Chost", "Chost\x00", "Chost\x004", "M<a>", "R<b>", "D", "DM", "L\x00", "E", "O"} {
		f.Add(content, "Bbody", "E", "\xff\xff\xff\xff")
	}
	socket := filepath.Join(servertest.SocketDir(f), "milter")
	servertest.StartOn(f, New(server.New(server.Config{Store: servertest.Store(f)}), 0), socket)
	f.Fuzz(func(t *testing.T, a, b, c, raw string) {
		_, _ = servertest.Exchange(socket, offer+packet(a)+packet(b)+packet(c)+raw) // it may hang up at any point
		if reply, err := servertest.Exchange(socket, offer); len(reply) < 5 || reply[4] != 'O' {
			t.Errorf("the next client got %q, %v", reply, err)
		}
	})
}
