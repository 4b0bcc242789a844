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

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
)

const (
	// usualPacket is the size that is negotiated, with the command's byte.
	usualPacket = 64 << 10

	// maxPacket is the largest size that the protocol can negotiate. Mail servers
	// send a header field in one packet, whatever was agreed.
	maxPacket = 1 << 20

	// idleTime is allowed between packets, during which the mail server waits
	// for its own client.
	idleTime = time.Hour

	lengthSize = 4
)

var errPacket = errors.New("not a milter packet: check that the mail server, and nothing else, uses this address")

type guardedListener struct {
	net.Listener
	core *server.Core
}

func (l guardedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &guard{Conn: conn, in: bufio.NewReader(conn), core: l.core, wait: l.core.Timeout}, nil
}

// A guard lets only whole, well-formed packets through to the library. That
// would allocate half a gigabyte on a client's word, and panics, in a goroutine
// of its own, on an empty packet or a string with no end.
type guard struct {
	net.Conn
	in     *bufio.Reader
	core   *server.Core
	wait   time.Duration // for the next packet to begin
	buffer []byte        // for usual packets
	unread []byte
}

// SetReadDeadline does nothing, since the guard sets its own. The library allows
// one second for the first packet, which a busy host can miss.
func (g *guard) SetReadDeadline(time.Time) error { return nil }

func (g *guard) Read(p []byte) (int, error) {
	if len(g.unread) == 0 {
		g.unread = nil // or an idle connection would keep a large packet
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
	_ = g.Conn.SetReadDeadline(time.Now().Add(g.core.Timeout))
	head, err := g.in.Peek(lengthSize)
	if err != nil {
		return err
	}
	length := binary.BigEndian.Uint32(head)
	if length == 0 || length > maxPacket {
		return fmt.Errorf("%w (its length is %d)", errPacket, length)
	}
	read := g.readUsual
	if length > usualPacket {
		read = g.readLarge
	}
	packet, err := read(lengthSize + int(length))
	if err != nil {
		return err
	}
	if !wellFormed(packet[lengthSize], packet[lengthSize+1:]) {
		return errPacket
	}
	g.unread = packet
	return nil
}

func (g *guard) readUsual(size int) ([]byte, error) {
	g.buffer = slices.Grow(g.buffer[:0], size)[:size]
	_, err := io.ReadFull(g.in, g.buffer)
	return g.buffer, err
}

// readLarge collects a packet as a message, within the budgets that those share.
func (g *guard) readLarge(size int) ([]byte, error) {
	var length [lengthSize]byte
	if _, err := io.ReadFull(g.in, length[:]); err != nil {
		return nil, err
	}
	content := g.core.NewMessage()
	defer content.Release()
	if _, err := io.CopyN(content, g.in, int64(size-lengthSize)); err != nil {
		return nil, err
	}
	data, err := content.Bytes()
	return slices.Concat(length[:], data), err
}

// wellFormed checks the commands whose first string the library takes on trust,
// or which it keeps.
func wellFormed(command byte, data []byte) bool {
	_, rest, ended := bytes.Cut(data, []byte{0})
	switch command {
	case 'C': // a host's name, then its address family
		return len(rest) > 0
	case 'M', 'R': // a sender or a recipient
		return ended
	case 'D': // macros
		return len(data) < usualPacket
	}
	return true
}
