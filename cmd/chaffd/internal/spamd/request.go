package spamd

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
)

// maxHeaders bounds a request's header lines. The reader's buffer bounds each.
const maxHeaders = 64

// noLength stands for a Content-length that is not given.
const noLength = -1

// errProtocol is wrapped by the errors for malformed requests. They never quote
// the request, which may be mail.
var errProtocol = errors.New("not a spamd request")

var verbs = []string{"CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL", "PING", "SKIP"}

// A request is what comes before the message.
type request struct {
	verb       string
	user       string
	length     int64 // of the message as sent; noLength if it ends with the stream
	compressed bool
	oldVersion bool // before 1.3

	class       string
	set, remove bool // in the local database, the only one that there is
}

// readRequest returns io.EOF if the client sent nothing at all.
func readRequest(in *bufio.Reader) (request, error) {
	r := request{length: noLength}
	if _, err := in.Peek(1); err != nil {
		return r, err
	}
	line, err := readLine(in)
	if err != nil {
		return r, err
	}
	verb, version, _ := bytes.Cut(line, []byte(" "))
	i := slices.Index(verbs, string(verb))
	if i < 0 || !bytes.HasPrefix(version, []byte("SPAMC/1.")) {
		return r, fmt.Errorf("%w: begin with a line such as CHECK SPAMC/1.5", errProtocol)
	}
	r.oldVersion = slices.Contains([]string{"SPAMC/1.0", "SPAMC/1.1", "SPAMC/1.2"}, string(version))
	r.verb = verbs[i]
	if r.verb == "PING" || r.verb == "SKIP" { // before version 1.5, no empty line followed these
		return r, nil
	}
	for range maxHeaders + 1 {
		if line, err = readLine(in); err != nil || len(line) == 0 {
			return r, err
		}
		if err := r.setHeader(line); err != nil {
			return r, err
		}
	}
	return r, fmt.Errorf("%w: send at most %d headers", errProtocol, maxHeaders)
}

func readLine(in *bufio.Reader) ([]byte, error) {
	line, err := in.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return nil, fmt.Errorf("%w: keep each line under %d bytes", errProtocol, in.Size())
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%w: end the headers with an empty line", errProtocol)
	}
	return bytes.TrimRight(line, "\r\n"), err
}

func (r *request) setHeader(line []byte) (err error) {
	name, value, ok := bytes.Cut(line, []byte(":"))
	if !ok {
		return fmt.Errorf("%w: put an empty line between the headers and the message", errProtocol)
	}
	is := func(want string) bool { return bytes.EqualFold(name, []byte(want)) }
	value = bytes.TrimSpace(value)
	switch {
	case is("Content-length"):
		if r.length, err = strconv.ParseInt(string(value), 10, 64); err != nil || r.length < 0 {
			return fmt.Errorf("%w: give Content-length as a number of bytes", errProtocol)
		}
	case is("User"):
		r.user = string(value)
	case is("Compress"):
		r.compressed = true
		if !bytes.EqualFold(value, []byte("zlib")) {
			return fmt.Errorf("%w: compress with zlib or not at all", errProtocol)
		}
	case is("Message-class"):
		r.class = string(value)
	case is("Set"):
		r.set = listsLocal(value)
	case is("Remove"):
		r.remove = listsLocal(value)
	}
	return nil
}

func listsLocal(list []byte) bool {
	return slices.ContainsFunc(strings.Split(string(list), ","), func(item string) bool {
		return strings.EqualFold(strings.TrimSpace(item), "local")
	})
}

// readMessage fails unless the whole message arrives, since a reply to part of
// one would be delivered in its place.
func (r *request) readMessage(in io.Reader, message *server.Message) error {
	if err := message.Fits(r.length); err != nil {
		return err
	}
	sent := &io.LimitedReader{R: in, N: r.length}
	if r.length != noLength {
		in = sent
	}
	if r.compressed {
		inflated, err := zlib.NewReader(in)
		if err != nil {
			return fmt.Errorf("%w: decompressing the message: %w", server.ErrRequest, err)
		}
		in = inflated
	}
	if _, err := message.ReadFrom(in); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, sent); err != nil { // what follows the compressed data
		return err
	}
	if sent.N > 0 {
		return fmt.Errorf("%w: the message ends %d bytes short of its Content-length", errProtocol, sent.N)
	}
	return nil
}
