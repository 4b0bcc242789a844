package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"syscall"
)

// A FrontEnd speaks one protocol.
type FrontEnd interface {
	// Serve answers connections until Shutdown, and then returns nil.
	Serve(net.Listener) error

	// Shutdown closes the listener and waits for the requests under way, or
	// until ctx is done.
	Shutdown(ctx context.Context) error
}

// Listen listens on "host:port", where no host means loopback, or on the path
// of a Unix socket, which gets the given mode.
func Listen(address string, mode fs.FileMode) (net.Listener, error) {
	if strings.Trim(address, "0123456789.") == "" {
		return nil, fmt.Errorf("%q is not an address: give host:port, such as 127.0.0.1:783, or the path of a socket", address)
	}
	if strings.Contains(address, "/") || !strings.Contains(address, ":") {
		return listenUnix(address, mode)
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	// Every connection has a deadline, so probes would only cost system calls.
	config := net.ListenConfig{KeepAlive: -1}
	listener, err := config.Listen(context.Background(), "tcp", address)
	return listener, explainListen(err)
}

func listenUnix(path string, mode fs.FileMode) (net.Listener, error) {
	if strings.HasPrefix(path, "@") { // an abstract socket would have no mode
		path = "./" + path
	}
	if abandoned(path) {
		_ = os.Remove(path) // if it stays, listening says so
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, explainListen(err)
	}
	if err := os.Chmod(path, mode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// abandoned reports whether path is a socket that a killed server left behind.
func abandoned(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return false
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		_ = conn.Close() // nothing was written
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

func explainListen(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("%w: stop what is using it, or choose another address", err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w: choose a port from 1024 up, or a socket in a folder that you can write", err)
	}
	return fmt.Errorf("%w: give host:port of this machine, or the path of a socket in a folder that exists", err)
}
