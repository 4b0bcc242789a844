package imap

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/chaff/chaff/corpus"
)

// A session is an account's connection, and what is known through it.
type session struct {
	ctx        context.Context    // ends every connection; nil if nothing does
	client     *imapclient.Client // nil until it is needed again
	conn       net.Conn           // under the client
	selected   selection
	news       chan struct{} // gets a value when the selected folder changes
	listings   map[string]listing
	unsendable map[corpus.Stored]bool // the messages that the server has lately failed to send
	junk       string                 // the folder, as last listed
	loggedIn   bool                   // it has ever been
}

var errLost = errors.New("the connection was lost")

// A temporaryError is one that may be gone at the next try, as a lost connection is.
type temporaryError struct{ error }

func (e temporaryError) Unwrap() error { return e.error }

func isTemporary(err error) bool { return errors.As(err, new(temporaryError)) }

// refusalIn returns the server's NO or BAD in an error, or nil.
func refusalIn(err error) *goimap.Error {
	refusal, _ := errors.AsType[*goimap.Error](err)
	return refusal
}

// commandError passes on the error of a command. Any but a refusal has cost the
// connection, so it hangs up and marks that error as temporary.
func (a *Account) commandError(err error) error {
	if err == nil || refusalIn(err) != nil || isTemporary(err) {
		return err
	}
	a.hangUp()
	return temporaryError{fmt.Errorf("%w: %w", errLost, err)}
}

// ask calls question with a connection. If that is lost it does so once more, so the
// question must be one that can be repeated.
func (a *Account) ask(question func() error) (err error) {
	for range 2 {
		if err := a.connect(); err != nil {
			return err
		}
		err = question()
		if !isTemporary(err) {
			break
		}
	}
	return err
}

// connect logs in, unless the account has a connection that is open.
func (a *Account) connect() error {
	if a.client != nil && a.client.State() != goimap.ConnStateLogout {
		return nil
	}
	a.hangUp()
	secret, err := a.secret() // first, as a prompt may take longer than a server waits
	if err == nil {
		a.client, err = a.dial()
	}
	if err == nil {
		err = a.login(secret)
	}
	if err != nil {
		a.hangUp()
		return err
	}
	a.loggedIn = true
	return nil
}

// dial returns a connection that is encrypted, unless it is to this very machine and
// the server cannot do that.
func (a *Account) dial() (*imapclient.Client, error) {
	config := cmp.Or(a.TLS, new(tls.Config)).Clone()
	config.ServerName = a.host
	news := make(chan struct{}, 1)
	tell := func() {
		select {
		case news <- struct{}{}:
		default:
		}
	}
	a.news = news
	options := &imapclient.Options{TLSConfig: config, UnilateralDataHandler: &imapclient.UnilateralDataHandler{
		Mailbox: func(*imapclient.UnilateralDataMailbox) { tell() },
		Expunge: func(uint32) { tell() },
		Fetch: func(flags *imapclient.FetchMessageData) {
			_, _ = flags.Collect() // which the library waits for
			tell()
		},
	}}

	conn, err := a.dialTCP("")
	if err != nil {
		return nil, err
	}
	if a.implicitTLS {
		secured := tls.Client(conn, config)
		if err := secured.Handshake(); err != nil {
			_ = conn.Close() // it has failed already
			return nil, a.tlsError(err)
		}
		return imapclient.New(secured, options), nil
	}
	client, err := imapclient.NewStartTLS(conn, options)
	switch peer, _ := conn.RemoteAddr().(*net.TCPAddr); {
	case err == nil:
		return client, nil
	case refusalIn(err) == nil:
		return nil, a.tlsError(err)
	case !peer.IP.IsLoopback():
		return nil, fmt.Errorf("the server refuses STARTTLS, and no secret is sent in the clear; try imaps://: %s", refusalIn(err).Text)
	default:
		if conn, err = a.dialTCP(peer.String()); err != nil { // by its number, as a name may lead elsewhere this time
			return nil, err
		}
		return imapclient.New(conn, options), nil
	}
}

// dialTCP connects to an address, or if that is empty to the account's.
func (a *Account) dialTCP(address string) (net.Conn, error) {
	ctx, timeout := cmp.Or(a.ctx, context.Background()), cmp.Or(a.Timeout, defaultTimeout)
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", cmp.Or(address, net.JoinHostPort(a.host, a.port)))
	if err != nil {
		return nil, temporaryError{fmt.Errorf("cannot reach the server: %w", err)}
	}
	a.conn = &timedConn{conn, timeout, context.AfterFunc(ctx, func() { _ = conn.Close() })}
	return a.conn, nil
}

// tlsError explains why TLS did not start. If it has before, the cause is likely
// the network, such as a hotel's that answers for every server.
func (a *Account) tlsError(err error) error {
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		err = fmt.Errorf("%w; check the host's name, or name your own authority's certificate in SSL_CERT_FILE", err)
	case errors.As(err, new(tls.RecordHeaderError)):
		err = fmt.Errorf("%w; for a port that uses STARTTLS, write imap://", err)
	default:
		return temporaryError{fmt.Errorf("cannot start TLS: %w", err)}
	}
	if a.loggedIn {
		return temporaryError{err}
	}
	return err
}

// A timedConn fails when nothing has passed either way for a time. It overrules the
// deadlines of the IMAP library, which would wait for an answer for ever.
type timedConn struct {
	net.Conn
	timeout time.Duration
	release func() bool
}

func (c *timedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // it fails only as reading will
	n, err := c.Conn.Read(p)
	if err != nil {
		_ = c.Close() // or the library would wait again
	}
	if errors.Is(err, io.EOF) { // which the library takes for the end of a message that is cut short
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (c *timedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(p)
}

func (c *timedConn) SetReadDeadline(time.Time) error  { return nil }
func (c *timedConn) SetWriteDeadline(time.Time) error { return nil }

func (c *timedConn) Close() error {
	c.release()
	return c.Conn.Close()
}

func (a *Account) hangUp() {
	if a.client != nil {
		_ = a.conn.Close() // the client's own Close would wait for a message that is half read
	}
	a.client, a.selected = nil, selection{}
}

// Close logs out.
func (a *Account) Close() {
	if a.client != nil {
		_ = a.client.Logout().Wait() // the server frees the session in any case
	}
	a.hangUp()
}
