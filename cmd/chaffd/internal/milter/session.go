package milter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/d--j/go-milter"

	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/internal/program"
)

// maxRenamed bounds the bytes in the fields of one message that are to be
// renamed. Each has to fit in a packet of 64 KiB.
const maxRenamed = 60 << 10

var errRenamed = fmt.Errorf("the message has over %d bytes of spam verdicts in its header: remove them and send it again", maxRenamed)

// A session is one connection from the mail server.
type session struct {
	milter.NoOpMilter
	core     *server.Core
	rejectAt float64

	message     *server.Message // nil until it begins
	renamed     []spam.Field    // incoming fields that could pass for a stamp
	renamedSize int
}

// begun returns the message. The mail server adds a Received field but does not
// show it, so one stands in for it: without, a sender could pose as a local filter.
func (s *session) begun() *server.Message {
	if s.message == nil {
		s.message = s.core.NewMessage()
		_, _ = s.message.Write([]byte("Received: by localhost\r\n")) // the next write reports any error
	}
	return s.message
}

// MailFrom lets the mail of users who have logged in go unseen.
func (s *session) MailFrom(_, _ string, m milter.Modifier) (*milter.Response, error) {
	s.reset()
	if m.Get(milter.MacroAuthAuthen) != "" {
		return milter.RespAccept, nil
	}
	return milter.RespContinue, nil
}

func (s *session) Header(name, value string, m milter.Modifier) (*milter.Response, error) {
	if name := strings.TrimRight(name, " \t"); s.core.Mode.Renames(name) {
		s.renamedSize += len(name) + len(value)
		if s.renamedSize <= maxRenamed {
			s.renamed = append(s.renamed, spam.Field{Name: name, Value: value})
		}
	}
	if !keepsSpace(m) {
		value = " " + value
	}
	return s.collect([]byte(name+":"+value+"\r\n"), m)
}

func (s *session) Headers(m milter.Modifier) (*milter.Response, error) {
	return s.collect([]byte("\r\n"), m)
}

func (s *session) BodyChunk(chunk []byte, m milter.Modifier) (*milter.Response, error) {
	return s.collect(chunk, m)
}

// collect adds to the message. One that is over the size limit is judged by its
// beginning, so that padding does not get it past the filter.
func (s *session) collect(p []byte, m milter.Modifier) (*milter.Response, error) {
	if _, err := s.begun().Write(p); err != nil && !errors.Is(err, server.ErrTooLarge) {
		return nil, s.fail(m, err)
	}
	return milter.RespContinue, nil
}

func (s *session) EndOfMessage(m milter.Modifier) (_ *milter.Response, err error) {
	defer program.Recover(&err)
	defer s.reset()
	j, err := s.core.Judge(requestOf(m), s.begun().Document(), nil)
	switch {
	case err != nil:
		return nil, s.fail(m, err)
	case s.rejectAt != 0 && j.IsSpam() && j.Points >= s.rejectAt:
		return milter.RejectWithCodeAndReason(550, "5.7.1 The message was refused as spam: if it is not, reach the recipient in another way")
	case s.renamedSize > maxRenamed:
		return milter.RejectWithCodeAndReason(451, "4.7.1 "+s.fail(m, errRenamed).Error())
	}
	if err := s.stamp(m, j); err != nil {
		return nil, s.fail(m, err)
	}
	return milter.RespAccept, nil
}

// stamp edits the header. The protocol cannot rename a field, so each is deleted
// and put in again below the stamp. Deleting goes from the last of each name to
// the first, since mail servers differ on whether a deleted field still counts.
func (s *session) stamp(m milter.Modifier, j spam.Judgement) error {
	count := map[string]int{}
	for _, f := range s.renamed {
		count[strings.ToLower(f.Name)]++
	}
	for _, f := range slices.Backward(s.renamed) {
		key := strings.ToLower(f.Name)
		if err := m.ChangeHeader(count[key], f.Name, ""); err != nil {
			return err
		}
		count[key]--
	}
	fields := j.Fields(s.core.Mode)
	if keepsSpace(m) {
		for i := range fields {
			fields[i].Value = " " + fields[i].Value
		}
	}
	for _, f := range s.renamed {
		fields = append(fields, spam.Field{Name: spam.RenamedPrefix + f.Name, Value: f.Value})
	}
	for _, f := range slices.Backward(fields) {
		if err := m.InsertHeader(0, f.Name, f.Value); err != nil {
			return err
		}
	}
	return nil
}

// keepsSpace reports whether values include the space after the colon.
func keepsSpace(m milter.Modifier) bool { return m.Protocol()&milter.OptHeaderLeadingSpace != 0 }

func requestOf(m milter.Modifier) server.Request {
	return server.Request{Protocol: protocol, QueueID: m.Get(milter.MacroQueueId)}
}

// fail reports an error. Given to the library it closes the connection, which
// leaves the message to the mail server's default action.
func (s *session) fail(m milter.Modifier, err error) error {
	s.core.Failed(requestOf(m), err)
	return err
}

func (s *session) Abort(milter.Modifier) error {
	s.reset()
	return nil
}

func (s *session) Cleanup(milter.Modifier) { s.reset() }

func (s *session) reset() {
	if s.message != nil {
		s.message.Release()
	}
	s.message, s.renamed, s.renamedSize = nil, nil, 0
}
