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
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/internal/program"
)

const protocol = "spamd"

// A Server is a server.FrontEnd.
type Server struct {
	core     *server.Core
	readers  sync.Pool
	writers  sync.Pool
	stopping context.Context
	stop     context.CancelFunc
	drained  chan struct{} // closed once Serve has returned and its requests are answered
}

// The buffers are large enough that most requests take one read and one write.
const readBuffer, writeBuffer = 16 << 10, 32 << 10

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
	in, ok := s.readers.Get().(*bufio.Reader)
	if !ok {
		in = bufio.NewReaderSize(nil, readBuffer)
	}
	defer s.readers.Put(in)
	in.Reset(conn)

	_ = conn.SetReadDeadline(time.Now().Add(s.core.Timeout)) // if this fails, so does the read
	r, err := readRequest(in)
	if errors.Is(err, io.EOF) {
		return // a check that the port is open
	}
	who := server.Request{Protocol: protocol, User: r.user}
	if err == nil {
		err = s.answer(in, &timedWriter{conn: conn, timeout: s.core.Timeout}, who, &r)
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

func (s *Server) answer(in io.Reader, out io.Writer, who server.Request, r *request) (err error) {
	defer program.Recover(&err)
	switch r.verb {
	case "SKIP":
		return nil
	case "PING":
		return send(out, pong)
	}
	message := s.core.NewMessage()
	defer message.Release()
	if err := r.readMessage(in, message); err != nil {
		return err
	}
	doc := message.Document()
	if r.verb == "TELL" {
		did, err := s.tell(who, r, doc)
		if err != nil {
			return err
		}
		return send(out, statusOK+did+"Content-length: 0\r\n\r\n")
	}
	j, err := s.core.Judge(who, doc, nil)
	if err != nil {
		return err
	}
	return s.sendVerdict(out, r, j, doc)
}

// sendVerdict takes a buffer only now, so that a slow sender holds none.
func (s *Server) sendVerdict(out io.Writer, r *request, j spam.Judgement, message classifier.Document) error {
	buffer, ok := s.writers.Get().(*bufio.Writer)
	if !ok {
		buffer = bufio.NewWriterSize(nil, writeBuffer)
	}
	defer s.writers.Put(buffer)
	buffer.Reset(out)
	err := s.writeVerdict(buffer, r, j, message)
	if err == nil {
		err = buffer.Flush()
	}
	return whileReplying(err)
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

// send sends a whole reply.
func send(out io.Writer, reply string) error {
	_, err := io.WriteString(out, reply)
	return whileReplying(err)
}

func whileReplying(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errReplying, err)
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
