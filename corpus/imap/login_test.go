//go:build unix

package imap_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/corpus/imap"
	"github.com/chaff/chaff/corpus/imap/imaptest"
	"github.com/chaff/chaff/internal/testkit"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"imaps://ann@example.org@Mail.Example.org": "imaps://ann@example.org@mail.example.org",
		"IMAPS://ann%40example.org@[::1]:993/":     "imaps://ann@example.org@[::1]",
		"imap://ann@localhost:1143":                "imap://ann@localhost:1143",
		"imaps://ann:hunter2@localhost":            "must not hold a password",
		"imaps://ann:hunter2/%@localhost":          "write an IMAP account as",
		"imaps://localhost":                        "write an IMAP account as",
		"imaps://ann@localhost/INBOX":              "with no folder",
		"imaps://ann@localhost:99999":              "write an IMAP account as",
	} {
		a, err := imap.Parse(address)
		got := fmt.Sprint(err)
		if err == nil {
			got = a.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %s", address, got)
		}
	}
}

// sharedFolder returns one that the server's account may read.
func sharedFolder(t *testing.T) string {
	dir := testkit.Must(os.MkdirTemp("", "chaff-keys-"))
	t.Cleanup(func() { testkit.Check(t, os.RemoveAll(dir)) })
	testkit.Check(t, os.Chmod(dir, 0o755))
	return dir
}

func TestCertificatesAreVerified(t *testing.T) {
	dir := sharedFolder(t)
	key, certificate := filepath.Join(dir, "key"), filepath.Join(dir, "certificate")
	testkit.Program(t, "openssl")
	testkit.Must(exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate).Output())
	testkit.Check(t, os.Chmod(key, 0o644))
	s := dovecot(t, fmt.Sprintf("ssl = yes\nssl_cert = <%s\nssl_key = <%s\n", certificate, key))
	trusted := &tls.Config{RootCAs: x509.NewCertPool()}
	trusted.RootCAs.AppendCertsFromPEM(testkit.Must(os.ReadFile(certificate)))
	proxy := s.NewProxy()
	defer proxy.Close()
	for _, c := range []struct {
		address string
		port    int
		config  *tls.Config
		want    string
	}{
		{"imaps://ann@127.0.0.1", s.TLSPort, trusted, "<nil>"},
		{"imap://ann@127.0.0.1", proxy.Port, trusted, "<nil>"},
		{"imaps://ann@127.0.0.1", s.TLSPort, nil, "unknown authority"},
		{"imap://ann@127.0.0.1", proxy.Port, nil, "unknown authority"},
		{"imaps://ann@localhost", s.TLSPort, trusted, "wanted to match localhost"},
		{"imaps://ann@127.0.0.1", s.Port, trusted, "write imap://"},
	} {
		a := testkit.Must(imap.Parse(fmt.Sprint(c.address, ":", c.port)))
		a.TLS, a.Password = c.config, func() (string, error) { return imaptest.Password, nil }
		if _, err := a.Folders(); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
		a.Close()
	}
	if said := proxy.Said(); strings.Contains(said, "AUTHENTICATE") || strings.Contains(said, "LOGIN") {
		t.Error("a login was sent in the clear")
	}
}

func TestARefusedLoginStopsWithTheServersWords(t *testing.T) {
	c := emptyScene(t, dovecot(t, ""), "Junk")
	cmd := exec.Command(program(), "watch", "-m", c.model, c.URL(c.proxy.Port), "--password-command", "echo hunter2")
	out, _ := cmd.CombinedOutput()
	tries := strings.Count(c.proxy.Said(), "AUTHENTICATE")
	if cmd.ProcessState.ExitCode() != 2 || tries != 1 || !strings.Contains(string(out), "Authentication failed") || strings.Contains(string(out), "hunter2") {
		t.Errorf("after %d tries, chaff said %s", tries, out)
	}
}

const tokenKey = "a key for tests, of thirty-two bytes or more"

// token returns a JSON Web Token, which Dovecot can check by itself.
func token(user string, lifetime time.Duration) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." +
		encode(fmt.Appendf(nil, `{"sub":%q,"iat":%d,"exp":%d}`, user, time.Now().Add(-2*time.Hour).Unix(), time.Now().Add(lifetime).Unix()))
	mac := hmac.New(sha256.New, []byte(tokenKey))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

func TestTokensAreAskedForAgain(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"xoauth2", "oauthbearer"} {
		t.Run(mechanism, func(t *testing.T) {
			dir := sharedFolder(t)
			testkit.Check(t, os.MkdirAll(dir+"/default/HS256", 0o755))
			testkit.Check(t, os.WriteFile(dir+"/default/HS256/default", []byte(base64.StdEncoding.EncodeToString([]byte(tokenKey))), 0o644))
			settings := "introspection_mode = local\nusername_attribute = sub\nlocal_validation_key_dict = fs:posix:prefix=" + dir + "/\n"
			testkit.Check(t, os.WriteFile(dir+"/oauth2", []byte(settings), 0o644))
			config := fmt.Sprintf("auth_mechanisms = plain %[1]s\npassdb {\n driver = oauth2\n mechanisms = %[1]s\n args = %s/oauth2\n}\n", mechanism, dir)
			c := newScene(t, dovecot(t, config), "Junk")

			w := c.watcher()
			w.Account.Token = func() (string, error) { return token(c.Username, -time.Hour), nil }
			if err := once(w); err == nil || !strings.Contains(err.Error(), "the server refused the login: ") {
				t.Errorf("an expired token gives %v", err)
			}

			w, asked := c.watcher(), make(chan bool, 100)
			w.Account.Token = func() (string, error) {
				asked <- true
				return token(c.Username, time.Hour), nil
			}
			c.run(w)
			cut := false // as a server does when the token expires
			c.proxy.Break(func(data []byte, _ bool) (int, bool) {
				if !cut {
					cut = true
					return 0, true
				}
				return len(data), false
			})
			caught := c.arrives(inbox, spam)
			c.await("the move", func() bool { return c.liesIn("Junk", caught) })
			if len(asked) != 2 || !strings.Contains(c.proxy.Said(), "AUTHENTICATE "+strings.ToUpper(mechanism)) {
				t.Errorf("the token was asked for %d times, or sent in another way", len(asked))
			}
		})
	}
}
