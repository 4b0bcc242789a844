package spamd

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/mail"
)

const (
	statusOK = "SPAMD/1.1 0 EX_OK\r\n"
	pong     = "SPAMD/1.5 0 PONG\r\n"
)

// failure returns the reply for an error. It is one line with no empty one
// after it, for that is how spamc tells a failure, and keeps the original mail.
func failure(err error) string {
	status, text := "75 EX_TEMPFAIL", err.Error()
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		status, text = "79 EX_TIMEOUT", "the request took too long: send it at once, or raise --timeout"
	case errors.Is(err, errProtocol):
		status = "76 EX_PROTOCOL"
	case errors.Is(err, server.ErrTooLarge), errors.Is(err, server.ErrRequest), errors.Is(err, classifier.ErrLabel):
		status = "65 EX_DATAERR"
	case errors.Is(err, server.ErrLearningOff), errors.Is(err, classifier.ErrReadOnly):
		status = "69 EX_UNAVAILABLE"
	}
	return "SPAMD/1.1 " + status + " " + strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ") + "\r\n"
}

// writeHead writes all that comes before a reply's content, of which there is
// none if length is noLength. Exim needs Spam to follow the status directly,
// and Haraka needs one decimal.
func writeHead(out *bufio.Writer, j spam.Judgement, length int64) {
	b := append(out.AvailableBuffer(), statusOK+"Spam: "...)
	if j.IsSpam() {
		b = append(b, "True ; "...)
	} else {
		b = append(b, "False ; "...)
	}
	b = append(strconv.AppendFloat(b, j.Points, 'f', 1, 64), " / "...)
	b = strconv.AppendFloat(b, spam.Required, 'f', 1, 64)
	if length != noLength {
		b = strconv.AppendInt(append(b, "\r\nContent-length: "...), length, 10)
	}
	_, _ = out.Write(append(b, "\r\n\r\n"...)) // Flush reports any error
}

// writeVerdict writes the reply to any verb that classifies.
func (s *Server) writeVerdict(out *bufio.Writer, r *request, j spam.Judgement, message classifier.Document) error {
	text := ""
	switch verb := r.verb; {
	case verb == "CHECK":
		writeHead(out, j, noLength)
		return nil
	case verb == "PROCESS", verb == "HEADERS":
		return s.writeStamped(out, j, message, verb == "PROCESS")
	case verb == "SYMBOLS":
		text = j.Symbol()
	case verb == "REPORT" || j.IsSpam():
		text = "chaff: " + j.String() + "\n"
	}
	length := int64(len(text))
	if r.oldVersion {
		length = noLength // Exim takes all that follows Spam for the report
	}
	writeHead(out, j, length)
	_, err := out.WriteString(text)
	return err
}

// writeStamped writes the stamped header, and the body if that is wanted. The body
// is only copied, so a client that is slow to read it holds no more memory.
func (s *Server) writeStamped(out *bufio.Writer, j spam.Judgement, message classifier.Document, withBody bool) error {
	header, body, err := split(message)
	if err != nil {
		return err
	}
	if !withBody {
		body = io.NewSectionReader(body, 0, 0)
	}
	err = s.core.Copying(server.Size(header), func() error {
		var stamped counter // stamping twice costs less than keeping a copy
		if err := j.Stamp(&stamped, header, s.core.Mode); err != nil {
			return err
		}
		writeHead(out, j, int64(stamped)+body.Size())
		return j.Stamp(out, header, s.core.Mode)
	})
	if err == nil {
		_, err = out.ReadFrom(body)
	}
	return err
}

// A counter counts the bytes that are written to it.
type counter int64

func (c *counter) Write(b []byte) (int, error) {
	*c += counter(len(b))
	return len(b), nil
}

// split cuts a message where spamc does.
func split(message classifier.Document) (header classifier.Document, body *io.SectionReader, err error) {
	size, err := bodySize(message)
	if err != nil {
		return header, nil, err
	}
	start := server.Size(message) - size
	if message.Large != nil {
		header.Large = io.NewSectionReader(message.Large, 0, start)
		return header, io.NewSectionReader(message.Large, start, size), nil
	}
	header.Data = message.Data[:start]
	return header, io.NewSectionReader(bytes.NewReader(message.Data), start, size), nil
}

// bodySize measures what spamc appends to a reply to HEADERS: all that follows
// the first two line ends of the same kind. Cutting anywhere else would lose or
// repeat part of a message whose line ends are mixed.
func bodySize(message classifier.Document) (int64, error) {
	size := server.Size(message)
	var in mail.Input
	in.Reset(message.Data, message.Large)
	for {
		window, last := in.Peek()
		header, found := window, false
		for _, end := range [...]string{"\n\n", "\r\n\r\n"} {
			if i := bytes.Index(header, []byte(end)); i >= 0 {
				header, found = header[:i+len(end)], true
			}
		}
		if found || last {
			if err := in.Err(); err != nil {
				return 0, fmt.Errorf("reading the message: %w", err)
			}
			return size - int64(len(header)), nil
		}
		passed := len(window) - len("\r\n\r")
		in.Skip(passed)
		size -= int64(passed)
	}
}
