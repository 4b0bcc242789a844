package imap

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-sasl"
)

func (a *Account) secret() (secret string, err error) {
	switch {
	case a.Token != nil:
		secret, err = a.Token()
	case a.Password != nil:
		secret, err = a.Password()
	default:
		err = errors.New("there is no password or token: give Account.Password or Account.Token")
	}
	if err != nil && a.loggedIn { // a token's helper may need the network too
		return "", temporaryError{err}
	}
	return secret, err
}

// login logs in. A refusal is final, unless the server says that it is busy.
func (a *Account) login(secret string) error {
	if err := a.client.WaitGreeting(); err != nil {
		return temporaryError{fmt.Errorf("the server did not greet: %w", err)}
	}
	if a.client.State() == goimap.ConnStateAuthenticated { // as a tunnel on this machine may be
		return nil
	}
	var err error
	var method sasl.Client
	switch caps := a.client.Caps(); {
	case caps == nil:
		return a.commandError(errors.New("the server did not say what it can do"))
	case a.Token != nil && caps.Has(goimap.AuthCap("XOAUTH2")):
		method = bearer{xoauth2{a.user, secret}}
	case a.Token != nil && caps.Has(goimap.AuthCap(sasl.OAuthBearer)):
		method = bearer{sasl.NewOAuthBearerClient(&sasl.OAuthBearerOptions{Username: a.user, Token: secret})}
	case a.Token != nil:
		return errors.New("the server takes no OAuth token: give a password with Account.Password")
	case caps.Has(goimap.AuthCap(sasl.Plain)):
		method = sasl.NewPlainClient("", a.user, secret)
	case caps.Has(goimap.CapLoginDisabled):
		return errors.New("the server takes no password: give a token with Account.Token")
	}
	if method != nil {
		err = a.client.Authenticate(method)
	} else {
		err = a.client.Login(a.user, secret).Wait()
	}
	refusal := refusalIn(err)
	if refusal == nil {
		return a.commandError(err)
	}
	err = fmt.Errorf("the server refused the login: %s", withoutSecret(refusal.Text, secret, method))
	switch refusal.Code {
	case goimap.ResponseCodeUnavailable, goimap.ResponseCodeInUse, goimap.ResponseCodeLimit:
		return temporaryError{err}
	}
	return err
}

// withoutSecret returns a server's words, which may repeat the command that it was sent.
func withoutSecret(words, secret string, method sasl.Client) string {
	if method != nil {
		_, sent, _ := method.Start() // none of these can fail
		words = strings.ReplaceAll(words, base64.StdEncoding.EncodeToString(sent), "…")
	}
	if secret == "" {
		return words
	}
	return strings.ReplaceAll(words, secret, "…")
}

// A bearer sends a token. A server that refuses it sends a challenge, and gives its
// reason only when that is answered.
type bearer struct{ starter }

type starter interface {
	Start() (mechanism string, response []byte, err error)
}

func (bearer) Next([]byte) ([]byte, error) { return []byte{1}, nil } // as RFC 7628 says

// xoauth2 is the mechanism of Google and Microsoft.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}
