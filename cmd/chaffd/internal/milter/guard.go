package milter

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"
)

const (
	// maxPacket is the largest size that the protocol can negotiate.
	maxPacket = 1 << 20

	// idleTime is allowed between packets, during which the mail server waits
	// for its own client.
	idleTime = time.Hour

	lengthSize = 4
)

var errPacket = errors.New("not a milter packet: check that the mail server, and nothing else, uses this address")

type guardedListener struct {
	net.Listener
	timeout time.Duration
}

func (l guardedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &guard{Conn: conn, in: bufio.NewReader(conn), timeout: l.timeout, wait: l.timeout}, nil
}

// A guard lets only whole, well-formed packets through to the library. That
// would allocate half a gigabyte on a client's word, and panics, in a goroutine
// of its own, on an empty packet or a string with no end.
type guard struct {
	net.Conn
	in      *bufio.Reader
	timeout time.Duration // for a packet, once it has begun
	wait    time.Duration // for the next to begin
	packet  []byte
	unread  []byte
}

// SetReadDeadline does nothing, since the guard sets its own. The library allows
// one second for the first packet, which a busy host can miss.
func (g *guard) SetReadDeadline(time.Time) error { return nil }

func (g *guard) Read(p []byte) (int, error) {
	if len(g.unread) == 0 {
		if err := g.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, g.unread)
	g.unread = g.unread[n:]
	return n, nil
}

func (g *guard) next() error {
	_ = g.Conn.SetReadDeadline(time.Now().Add(g.wait)) // if this fails, so does the read
	if _, err := g.in.Peek(1); err != nil {
		return err
	}
	g.wait = idleTime
	_ = g.Conn.SetReadDeadline(time.Now().Add(g.timeout))
	head, err := g.in.Peek(lengthSize)
	if err != nil {
		return err
	}
	length := binary.BigEndian.Uint32(head)
	if length == 0 || length > maxPacket {
		return fmt.Errorf("%w (its length is %d)", errPacket, length)
	}
	size := lengthSize + int(length)
	g.packet = slices.Grow(g.packet[:0], size)[:size]
	if _, err := io.ReadFull(g.in, g.packet); err != nil {
		return err
	}
	if !wellFormed(g.packet[lengthSize], g.packet[lengthSize+1:]) {
		return errPacket
	}
	g.unread = g.packet
	return nil
}

// wellFormed checks the commands whose first string the library takes on trust.
func wellFormed(command byte, data []byte) bool {
	_, rest, ended := bytes.Cut(data, []byte{0})
	switch command {
	case 'C': // a host's name, then its address family
		return len(rest) > 0
	case 'M', 'R': // a sender or a recipient
		return ended
	}
	return true
}
