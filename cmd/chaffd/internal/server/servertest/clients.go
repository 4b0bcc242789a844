package servertest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/d--j/go-milter"

	"github.com/chaff/chaff/classifier/spam"
)

// Spamd returns a request as spamc would send it.
func Spamd(verb, message string, headers ...string) string {
	lines := append([]string{verb + " SPAMC/1.5"}, headers...)
	return fmt.Sprintf("%s\r\nContent-length: %d\r\n\r\n%s", strings.Join(lines, "\r\n"), len(message), message)
}

// An MTA shows messages to a milter as a mail server does.
type MTA struct {
	*milter.ClientSession
	Macros *milter.MacroBag
}

// DialMilter begins an SMTP session, which the caller must close.
func DialMilter(address string, options ...milter.Option) (*MTA, error) {
	macros := milter.NewMacroBag()
	options = append(options, milter.WithReadTimeout(Patience), milter.WithWriteTimeout(Patience))
	session, err := milter.NewClient(network(address), address, options...).Session(macros)
	if err != nil {
		return nil, err
	}
	if _, err = session.Conn("client.example.org", milter.FamilyInet, 25, "192.0.2.1"); err == nil {
		_, err = session.Helo("client.example.org")
	}
	return &MTA{session, macros}, err
}

// Send returns the milter's decision on a message, and the header as edited.
func (m *MTA) Send(message string) (action *milter.Action, header []spam.Field, err error) {
	header, body := split(message)
	if action, err = m.Mail("a@example.org", ""); err != nil || action.Type != milter.ActionContinue {
		return action, header, err
	}
	if _, err = m.Rcpt("b@example.org", ""); err == nil {
		_, err = m.DataStart()
	}
	keepsSpace := m.ProtocolOption(milter.OptHeaderLeadingSpace)
	for _, f := range header {
		if !keepsSpace {
			f.Value = strings.TrimPrefix(f.Value, " ")
		}
		if err == nil {
			_, err = m.HeaderField(f.Name, f.Value, nil)
		}
	}
	if err == nil {
		_, err = m.HeaderEnd()
	}
	if err == nil && body == "" {
		_, err = m.BodyChunk(nil) // the client cannot end a message without one
	}
	if err != nil {
		return nil, nil, err
	}
	edits, action, err := m.BodyReadFrom(strings.NewReader(body))
	for _, e := range edits {
		if !keepsSpace && e.Type == milter.ActionInsertHeader {
			e.HeaderValue = " " + e.HeaderValue
		}
		if header, err = edit(header, e); err != nil {
			break
		}
	}
	return action, header, err
}

// split parses a message as Postfix does: a line that is no field begins the
// body, whose lines end in CRLF.
func split(message string) (header []spam.Field, body string) {
	body = strings.ReplaceAll(message, "\r\n", "\n")
	if strings.HasPrefix(body, "From ") {
		_, body, _ = strings.Cut(body, "\n")
	}
	for body != "" {
		line, rest, _ := strings.Cut(body, "\n")
		name, value, isField := strings.Cut(line, ":")
		name = strings.TrimRight(name, " \t")
		if strings.TrimLeft(line, " \t") != line && len(header) > 0 {
			header[len(header)-1].Value += "\n" + line
		} else if isField && !strings.ContainsAny(name, " \t") {
			header = append(header, spam.Field{Name: name, Value: value})
		} else {
			break
		}
		body = rest
	}
	return header, strings.ReplaceAll(strings.TrimPrefix(body, "\n"), "\n", "\r\n")
}

func edit(header []spam.Field, e milter.ModifyAction) ([]spam.Field, error) {
	if e.Type == milter.ActionInsertHeader {
		return slices.Insert(header, int(e.HeaderIndex), spam.Field{Name: e.HeaderName, Value: e.HeaderValue}), nil
	}
	left := e.HeaderIndex
	for i, f := range header {
		if e.Type == milter.ActionChangeHeader && e.HeaderValue == "" && strings.EqualFold(f.Name, e.HeaderName) {
			left--
			if left == 0 {
				return slices.Delete(header, i, i+1), nil
			}
		}
	}
	return nil, fmt.Errorf("unexpected edit %+v", e)
}
