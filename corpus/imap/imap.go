// Package imap reads a mail account on an IMAP server as a corpus.Source, and
// filters it with a Watcher. It is the only public package that links network code.
//
// Reading changes nothing on the server: folders are examined and messages are peeked
// at. A Watcher's one change is to move spam, as move.go describes. An Account keeps one
// connection, which it makes when it is needed.
package imap

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/chaff/chaff/corpus"
)

// An Account is a user's mail on a server, as Parse returns it. Set its fields before
// using it. It serves one goroutine at a time, and must be closed.
type Account struct {
	// Password or Token gives the secret, each time that a connection is made. A
	// token is one of OAuth 2.
	Password, Token func() (string, error)

	// Junk is the name of the junk folder, if the server and its name do not tell.
	Junk string

	// TLS, if it is not nil, replaces the default configuration, which verifies
	// the server's certificate by the system's authorities.
	TLS *tls.Config

	// Timeout is how long the server may be silent. Zero means a minute.
	Timeout time.Duration

	user, host, port string
	implicitTLS      bool
	session
}

const (
	plainPort, tlsPort = "143", "993"
	defaultTimeout     = time.Minute
)

// IsURL reports whether a source's name is meant for Parse.
func IsURL(name string) bool {
	scheme, _, found := strings.Cut(name, "://")
	return found && (strings.EqualFold(scheme, "imaps") || strings.EqualFold(scheme, "imap"))
}

// Parse returns the account at imaps://USER@HOST[:PORT], or at imap://…, which uses
// STARTTLS. Its errors never repeat the address, which may hold a password.
func Parse(address string) (*Account, error) {
	errForm := errors.New("write an IMAP account as imaps://USER@HOST or imaps://USER@HOST:PORT, with no folder")
	u, err := url.Parse(address)
	if err != nil || !IsURL(address) || u.User.Username() == "" || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, errForm
	}
	if _, has := u.User.Password(); has {
		return nil, errors.New("an account's address must not hold a password, which others here could see: give it with Account.Password")
	}
	a := &Account{user: u.User.Username(), host: strings.ToLower(u.Hostname()), port: u.Port(), implicitTLS: u.Scheme == "imaps"}
	a.listings, a.unsendable = map[string]listing{}, map[corpus.Stored]bool{}
	if a.implicitTLS {
		a.port = cmp.Or(a.port, tlsPort)
	} else {
		a.port = cmp.Or(a.port, plainPort)
	}
	if _, err := strconv.ParseUint(a.port, 10, 16); err != nil {
		return nil, errForm
	}
	return a, nil
}

// name returns the account's user and server, whichever way that is reached.
func (a *Account) name() string {
	address := net.JoinHostPort(a.host, a.port)
	if a.port == plainPort || a.port == tlsPort {
		address = strings.TrimSuffix(address, ":"+a.port)
	}
	return a.user + "@" + address
}

// String returns the account's address.
func (a *Account) String() string {
	if a.implicitTLS {
		return "imaps://" + a.name()
	}
	return "imap://" + a.name()
}

// Source returns the account as package corpus reads it.
func (a *Account) Source() corpus.Source { return corpus.Source{Path: a.String(), Server: a} }
