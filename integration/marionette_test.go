//go:build linux

package integration

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/chaff/chaff/internal/testkit"
)

// A marionette is a connection to the remote control of a Mozilla program. Each
// packet is its length, a colon, and that much JSON.
type marionette struct {
	host
	conn net.Conn
	in   *bufio.Reader
}

// dialMarionette waits for the program to listen, and opens a session in which
// scripts run as the program's own do.
func (h host) dialMarionette() marionette {
	h.Helper()
	m := marionette{host: h}
	h.await("Marionette", func() bool {
		var err error
		m.conn, err = net.Dial("tcp", "127.0.0.1:2828")
		return err == nil
	})
	h.Cleanup(func() { _ = m.conn.Close() })
	m.in = bufio.NewReader(m.conn)
	m.packet() // the greeting
	m.command("WebDriver:NewSession", fmt.Sprintf(`{"timeouts": {"script": %d}}`, (patience/2).Milliseconds()))
	m.command("Marionette:SetContext", `{"value": "chrome"}`)
	return m
}

func (m marionette) packet() []byte {
	m.Helper()
	testkit.Check(m.T, m.conn.SetDeadline(time.Now().Add(patience)))
	var size int
	_, err := fmt.Fscanf(m.in, "%d:", &size)
	testkit.Check(m.T, err)
	data := make([]byte, size)
	_, err = io.ReadFull(m.in, data)
	testkit.Check(m.T, err)
	return data
}

// command sends a command, whose parameters are JSON, and waits for it to succeed.
func (m marionette) command(name, parameters string) {
	m.Helper()
	request := fmt.Sprintf("[0, 1, %q, %s]", name, parameters)
	_, err := fmt.Fprintf(m.conn, "%d:%s", len(request), request)
	testkit.Check(m.T, err)
	var reply [4]json.RawMessage // its type, its number, an error and a result
	testkit.Check(m.T, json.Unmarshal(m.packet(), &reply))
	if failure := string(reply[2]); failure != "null" {
		m.Fatalf("%s: %s", name, failure)
	}
}

// run runs JavaScript, which may await, to its end.
func (m marionette) run(script string) {
	m.Helper()
	body := testkit.Must(json.Marshal("return (async () => {" + script + "\n})()"))
	m.command("WebDriver:ExecuteScript", fmt.Sprintf(`{"script": %s, "args": [], "sandbox": "system"}`, body))
}
