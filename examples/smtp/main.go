// Command smtp shows how a mail server embeds chaff. It accepts mail on
// loopback, and saves each message, stamped, in a folder named for its verdict.
//
//	chaff train -m sample.chaff --ham examples/ham.mbox --spam examples/spam.mbox
//	go run ./examples/smtp -model sample.chaff -dir mail
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/models"
)

func main() {
	path := flag.String("model", "sample.chaff", "the model's file")
	dir := flag.String("dir", "mail", "where to make the folders inbox and junk")
	address := flag.String("listen", "127.0.0.1:2525", "the address to listen on")
	flag.Parse()

	model, err := models.Open(*path)
	if err != nil {
		log.Fatalf("%v: make a model with chaff train, and name it with -model", err)
	}
	server := newServer(model, *dir)
	server.Addr = *address
	log.Fatal(server.ListenAndServe())
}

func newServer(model spam.Classifier, dir string) *smtp.Server {
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return session{conn, model, dir}, nil
	}))
	server.Domain = "localhost"
	server.MaxMessageBytes = 64 << 20
	server.ReadTimeout, server.WriteTimeout = 5*time.Minute, time.Minute
	return server
}

type session struct {
	conn  *smtp.Conn
	model spam.Classifier
	dir   string
}

func (session) Mail(string, *smtp.MailOptions) error { return nil }
func (session) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (session) Reset()                               {}
func (session) Logout() error                        { return nil }

// Data turns the server's own failures into temporary ones, so that the sender
// keeps the message and tries again.
func (s session) Data(message io.Reader) error {
	// SMTP requires this field, and it keeps a sender from posing as a local filter.
	received := fmt.Sprintf("Received: from %q (%s) by localhost; %s\r\n", s.conn.Hostname(), s.conn.Conn().RemoteAddr(), time.Now().Format(time.RFC1123Z))
	err := s.deliver(io.MultiReader(strings.NewReader(received), message))
	if refusal, ok := errors.AsType[*smtp.SMTPError](err); ok {
		return refusal
	}
	if err != nil {
		log.Print(err)
		return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 3, 0}, Message: "Try again later"}
	}
	return nil
}

func (s session) deliver(message io.Reader) error {
	for _, folder := range []string{"inbox", "junk"} {
		if err := os.MkdirAll(filepath.Join(s.dir, folder), 0o700); err != nil {
			return err
		}
	}
	file, err := os.CreateTemp(s.dir, time.Now().Format("20060102-150405")+"-*.eml")
	if err != nil {
		return err
	}
	judgement, err := spam.Filter(file, message, s.model, spam.Full)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	folder := "inbox"
	if judgement.IsSpam() {
		folder = "junk"
	}
	return os.Rename(file.Name(), filepath.Join(s.dir, folder, filepath.Base(file.Name())))
}
