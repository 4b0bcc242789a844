// Package servertest starts front ends for tests, and has a client for each.
package servertest

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

// Patience is how long a test waits for what should happen at once.
const Patience = 2 * time.Minute

// Store opens a new sample model, with a folder for personal ones, until the test ends.
func Store(t testing.TB) *server.Store {
	store, err := server.OpenStore(server.StoreConfig{Model: mailtest.Model(t), Users: filepath.Join(t.TempDir(), "users")})
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, store.Close()) })
	return store
}

// Learning returns a core that learns into a Store.
func Learning(t testing.TB) *server.Core {
	store := Store(t)
	return server.New(server.Config{Store: store, Learner: store, Timeout: Patience})
}

// Start serves on loopback until the test ends, and returns the address.
func Start(t testing.TB, front server.FrontEnd) string { return StartOn(t, front, ":0") }

// SocketDir returns a temporary folder whose path is short enough for sockets.
func SocketDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "chaff")
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, os.RemoveAll(dir)) })
	return dir
}

// StartOn is Start for a given address.
func StartOn(t testing.TB, front server.FrontEnd, address string) string {
	listener, err := server.Listen(address, 0o600)
	testkit.Check(t, err)
	served := make(chan error)
	go func() { served <- front.Serve(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), Patience)
		defer cancel()
		testkit.Check(t, front.Shutdown(ctx))
		testkit.Check(t, <-served)
	})
	return listener.Addr().String()
}

// A Conn is a client's connection.
type Conn interface {
	net.Conn
	CloseWrite() error
}

func network(address string) string {
	if filepath.IsAbs(address) {
		return "unix"
	}
	return "tcp"
}

// Begin connects to a port or a socket and sends the start of a request.
func Begin(address, start string) (Conn, error) {
	conn, err := net.Dial(network(address), address)
	if err != nil {
		return nil, err
	}
	if err = conn.SetDeadline(time.Now().Add(Patience)); err == nil {
		_, err = io.WriteString(conn, start)
	}
	return conn.(Conn), err
}

// Finish sends the rest of a request, half-closes, and returns the whole reply.
func Finish(conn Conn, rest string) (string, error) {
	defer func() { _ = conn.Close() }()
	if rest != "" {
		if _, err := io.WriteString(conn, rest); err != nil {
			return "", err
		}
	}
	_ = conn.CloseWrite() // the server may have answered and closed already
	reply, err := io.ReadAll(conn)
	return string(reply), err
}

// Exchange sends a whole request and returns the whole reply.
func Exchange(address, request string) (string, error) {
	conn, err := Begin(address, "")
	if err != nil {
		return "", err
	}
	return Finish(conn, request)
}
