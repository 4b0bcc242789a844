package main

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

func TestDelivery(t *testing.T) {
	path, dir := mailtest.Model(t), t.TempDir()
	server := newServer(mailtest.Open(t, path), dir)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	go func() { _ = server.Serve(listener) }()
	defer func() { testkit.Check(t, server.Close()) }()
	client, err := smtp.Dial(listener.Addr().String())
	testkit.Check(t, err)
	send := func(message string) error {
		return client.SendMail("a@example.org", []string{"b@example.org"}, strings.NewReader(message))
	}

	for _, c := range []struct{ message, folder, start string }{{mailtest.Ham(t), "inbox", "X-Spam-Status: No, "}, {mailtest.Spam(t), "junk", "X-Spam-Flag: YES\r\n"}} {
		testkit.Check(t, send(c.message))
		files, _ := filepath.Glob(filepath.Join(dir, c.folder, "*"))
		if len(files) != 1 {
			t.Fatalf("%s holds %q, want one message", c.folder, files)
		}
		got, err := os.ReadFile(files[0])
		testkit.Check(t, err)
		if !strings.HasPrefix(string(got), c.start) || !strings.HasSuffix(string(got), strings.ReplaceAll(c.message, "\n", "\r\n")) {
			t.Errorf("%s holds\n%s", c.folder, got)
		}
	}

	testkit.Check(t, os.Remove(path))
	if refusal, ok := errors.AsType[*smtp.SMTPError](send(mailtest.Ham(t))); !ok || !refusal.Temporary() {
		t.Errorf("without a model the reply is %v, want a temporary failure", refusal)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*.eml")); len(left) > 0 {
		t.Errorf("a failed delivery left %q", left)
	}
}
