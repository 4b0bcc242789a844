// Package spamd is the front end for SpamAssassin's protocol, which spamc, Exim
// and Haraka speak. A connection carries one request.
package spamd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
)

const protocol = "spamd"

// A Server is a server.FrontEnd.
type Server struct {
	core     *server.Core
	buffers  sync.Pool
	stopping context.Context
	stop     context.CancelFunc
	drained  chan struct{} // closed once Serve has returned and its requests are answered
}

// The buffers are large enough that most requests take one read and one write.
const readBuffer, writeBuffer = 16 << 10, 32 << 10

type buffers struct {
	in  *bufio.Reader
	out *bufio.Writer
}

// New returns a Server.
func New(core *server.Core) *Server {
	s := &Server{core: core, drained: make(chan struct{})}
	s.stopping, s.stop = context.WithCancel(context.Background())
	return s
}

// Serve implements server.FrontEnd. A connection past the limit waits, because
// spamc takes "try later" for a failure like any other.
func (s *Server) Serve(listener net.Listener) error {
	listener = s.core.Queue(listener, protocol)
	defer context.AfterFunc(s.stopping, func() { _ = listener.Close() })() // Accept then fails
	var busy sync.WaitGroup
	for {
		conn, err := listener.Accept()
		if err == nil {
			busy.Go(func() { s.handle(conn) })
			continue
		}
		go func() {
			busy.Wait()
			close(s.drained)
		}()
		if s.stopping.Err() != nil {
			return nil
		}
		return err
	}
}

// Shutdown implements server.FrontEnd.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stop()
	select {
	case <-s.drained:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) handle(conn net.Conn) {
	defer func() { _ = conn.Close() }() // the reply has been flushed
	b, ok := s.buffers.Get().(*buffers)
	if !ok {
		b = &buffers{bufio.NewReaderSize(nil, readBuffer), bufio.NewWriterSize(nil, writeBuffer)}
	}
	defer s.buffers.Put(b)
	b.in.Reset(conn)
	b.out.Reset(&timedWriter{conn: conn, timeout: s.core.Timeout})

	_ = conn.SetReadDeadline(time.Now().Add(s.core.Timeout)) // if this fails, so does the read
	r, err := readRequest(b.in)
	if errors.Is(err, io.EOF) {
		return // a check that the port is open
	}
	who := server.Request{Protocol: protocol, User: r.user}
	if err == nil {
		err = s.answer(b, who, &r)
	}
	if err != nil {
		s.core.Failed(who, err)
		if !errors.Is(err, errReplying) {
			server.Refuse(conn, failure(err))
		}
	}
}

// errReplying is wrapped by an error after which it is too late to send another reply.
var errReplying = errors.New("sending the reply")

func (s *Server) answer(b *buffers, who server.Request, r *request) (err error) {
	defer server.Recover(&err)
	switch r.verb {
	case "SKIP":
		return nil
	case "PING":
		return send(b.out, pong)
	}
	message := s.core.NewMessage()
	defer message.Release()
	if err := r.readMessage(b.in, message); err != nil {
		return err
	}
	doc := message.Document()
	if r.verb == "TELL" {
		did, err := s.tell(who, r, doc)
		if err != nil {
			return err
		}
		return send(b.out, statusOK+did+"Content-length: 0\r\n\r\n")
	}
	j, err := s.core.Judge(who, doc, nil)
	if err != nil {
		return err
	}
	if err := s.writeVerdict(b.out, r, j, doc); err != nil {
		return fmt.Errorf("%w: %w", errReplying, err)
	}
	return send(b.out, "")
}

// tell learns or forgets, and returns the header that says so if that changed
// anything. Reports to remote databases have nowhere to go, and are ignored.
func (s *Server) tell(who server.Request, r *request, doc classifier.Document) (did string, err error) {
	var outcome server.Outcome
	switch {
	case r.set && r.remove:
		return "", fmt.Errorf("%w: send Set: local or Remove: local, not both", errProtocol)
	case r.set:
		did = "DidSet: local\r\n"
		outcome, err = s.core.Learn(who, r.class, doc)
	case r.remove:
		did = "DidRemove: local\r\n"
		outcome, err = s.core.Forget(who, doc)
	}
	if err != nil || !outcome.Changed() {
		return "", err
	}
	return did, nil
}

// send ends a reply.
func send(out *bufio.Writer, rest string) error {
	_, _ = out.WriteString(rest) // Flush reports any error
	if err := out.Flush(); err != nil {
		return fmt.Errorf("%w: %w", errReplying, err)
	}
	return nil
}

// A timedWriter gives a reply a deadline, from its first write.
type timedWriter struct {
	conn    net.Conn
	timeout time.Duration
	begun   bool
}

func (w *timedWriter) Write(p []byte) (int, error) {
	if !w.begun {
		w.begun = true
		_ = w.conn.SetWriteDeadline(time.Now().Add(w.timeout)) // if this fails, so does the write
	}
	return w.conn.Write(p)
}
