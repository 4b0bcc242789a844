//go:build linux

package integration

import (
	"fmt"
	"net"
	"net/textproto"
	"strings"
	"time"

	"github.com/chaff/chaff/internal/testkit"
)

// move does what a mail reader does when a message is dragged to another folder.
// Dovecot has run its scripts by the time that it answers.
func (h host) move(account string, m message, from, to string) {
	h.Helper()
	h.overIMAP(account, func(ask func(string) string) {
		ask(`CREATE "` + to + `"`)
		ask(`SELECT "` + from + `"`)
		uid := strings.TrimPrefix(ask(`UID SEARCH HEADER Message-ID "`+m.id+`"`), "* SEARCH ")
		ask("UID MOVE " + uid + ` "` + to + `"`)
	})
}

// upload puts a message into a folder, as clients do that move by APPEND.
func (h host) upload(account, folder, text string) {
	h.Helper()
	text = strings.ReplaceAll(text, "\n", "\r\n")
	h.overIMAP(account, func(ask func(string) string) {
		ask(`CREATE "` + folder + `"`)
		ask(fmt.Sprintf("APPEND %q {%d+}\r\n%s", folder, len(text), text))
	})
}

// overIMAP logs in for a session, in which ask returns the last line of data in
// the answer to a command.
func (h host) overIMAP(account string, session func(ask func(command string) string)) {
	h.Helper()
	conn, err := net.Dial("tcp", "127.0.0.1:143")
	testkit.Check(h.T, err)
	defer func() { _ = conn.Close() }()
	testkit.Check(h.T, conn.SetDeadline(time.Now().Add(patience)))
	imap := textproto.NewConn(conn)

	ask := func(command string) (data string) {
		h.Helper()
		testkit.Check(h.T, imap.PrintfLine("a %s", command))
		for {
			line, err := imap.ReadLine()
			testkit.Check(h.T, err)
			switch {
			case strings.HasPrefix(line, "a OK"), strings.HasPrefix(line, "a NO [ALREADYEXISTS]"):
				return data
			case strings.HasPrefix(line, "a "):
				h.Fatalf("%s: %s", command, line)
			}
			data = line
		}
	}
	ask("LOGIN " + account + " " + password)
	session(ask)
	ask("LOGOUT")
}
