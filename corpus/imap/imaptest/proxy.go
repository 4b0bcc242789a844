//go:build unix

package imaptest

import (
	"net"
	"strings"
	"sync"

	"github.com/chaff/chaff/internal/testkit"
)

// A Proxy stands between a client and a Server, to record what the client says and
// to break connections.
type Proxy struct {
	Port     int
	listener net.Listener

	mu          sync.Mutex
	said        strings.Builder
	fault       Fault
	open, peak  int
	connections int
}

// A Fault is asked about each piece of data before it is passed on. It returns how much
// of it to pass, and if that is not all, whether to close the connection or fall silent.
type Fault func(data []byte, fromClient bool) (pass int, hangUp bool)

// NewProxy starts a proxy to the server.
func (s *Server) NewProxy() *Proxy {
	p := &Proxy{listener: testkit.Must(net.Listen("tcp", "127.0.0.1:0"))}
	p.Port = p.listener.Addr().(*net.TCPAddr).Port
	go func() {
		for client, err := p.listener.Accept(); err == nil; client, err = p.listener.Accept() {
			server := testkit.Must(net.Dial("tcp", s.Address()))
			p.count(1)
			go p.relay(client, server, false)
			go func() {
				p.relay(server, client, true)
				p.count(-1)
			}()
		}
	}()
	return p
}

func (p *Proxy) count(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open += change
	p.peak, p.connections = max(p.peak, p.open), p.connections+max(0, change)
}

func (p *Proxy) relay(to, from net.Conn, fromClient bool) {
	defer func() { _, _ = to.Close(), from.Close() }() // the other direction may have
	buffer, silent := make([]byte, 32<<10), false
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		if silent {
			continue
		}
		pass, hangUp := p.inspect(buffer[:n], fromClient)
		if _, err := to.Write(buffer[:pass]); err != nil || pass < n && hangUp {
			return
		}
		silent = pass < n
	}
}

func (p *Proxy) inspect(data []byte, fromClient bool) (pass int, hangUp bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if fromClient {
		p.said.Write(data)
	}
	if p.fault == nil {
		return len(data), false
	}
	return p.fault(data, fromClient)
}

// Break sets the fault, or with nil mends it.
func (p *Proxy) Break(fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = fault
}

// Said returns what clients have sent since the last call.
func (p *Proxy) Said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.said.Reset()
	return p.said.String()
}

// Connections returns how many there have been in all, and at most at once.
func (p *Proxy) Connections() (all, peak int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.connections, p.peak
}

// Close stops taking connections.
func (p *Proxy) Close() { check(p.listener.Close()) }
