package mail

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset"

	"github.com/chaff/chaff/internal/testkit"
)

// differences lists the messages whose text is deliberately not what the
// reference gives.
var differences = map[string]string{
	"cpython/msg_02.txt":                    "a digest's parts are messages",
	"cpython/msg_30.txt":                    "a digest's parts are messages",
	"cpython/msg_34.txt":                    "a digest's parts are messages",
	"cpython/msg_14.txt":                    "a type with no subtype is plain text",
	"mimekit/messages/missing-subtype.txt":  "a type with no subtype is plain text",
	"mimekit/messages/issue1130.txt":        "delsp=yes deletes the space that ends a line",
	"mimekit/messages/simple-multipart.eml": "a file is read as its name says",
	"stalwart/eml/legacy/016.eml":           "a file is read as its name says",
	"stalwart/eml/thirdparty/007.eml":       "a file is read as its name says",
	"stalwart/eml/rfc/000.eml":              "an attachment is skipped even if it cannot be decoded",
	"stalwart/eml/rfc/001.eml":              "the body of every message/* part is text",
	"stalwart/eml/thirdparty/009.eml":       "the body of every message/* part is text",
	"stalwart/eml/thirdparty/015.eml":       "unindented lines continue a field",
	"stalwart/eml/thirdparty/002.eml":       "junk in base64 is passed over, not kept",
	"stalwart/eml/thirdparty/005.eml":       "a boundary must start its line",
}

type stalwartMessage struct {
	Parts []struct {
		Body struct {
			Text, HTML *string
			Message    *stalwartMessage
		}
	}
}

func (m *stalwartMessage) texts() (texts []string) {
	for _, p := range m.Parts {
		switch b := p.Body; {
		case b.Text != nil:
			texts = append(texts, *b.Text)
		case b.HTML != nil:
			texts = append(texts, *b.HTML)
		case b.Message != nil:
			texts = append(texts, b.Message.texts()...)
		}
	}
	return texts
}

// referenceTexts returns what go-message reads, or false if it gives up.
func referenceTexts(r io.Reader) (texts []string, ok bool) {
	root, err := message.Read(r)
	if err != nil {
		return nil, false
	}
	err = root.Walk(func(_ []int, e *message.Entity, err error) error {
		mediaType, _, typeErr := e.Header.ContentType()
		switch {
		case err != nil:
			return err
		case typeErr != nil:
			return typeErr
		case mediaType == "message/rfc822":
			inner, ok := referenceTexts(e.Body)
			texts = append(texts, inner...)
			if !ok {
				return io.ErrUnexpectedEOF
			}
		case strings.HasPrefix(mediaType, "text/") || strings.HasPrefix(mediaType, "message/"):
			text, err := io.ReadAll(e.Body)
			texts = append(texts, string(text))
			return err
		}
		return nil
	})
	return texts, err == nil
}

func TestTextAgreesWithOtherParsers(t *testing.T) {
	root, compared := testkit.Public(t, "mime"), 0
	testkit.Files(t, "mime", func(path string, data []byte) {
		name := filepath.ToSlash(testkit.Must(filepath.Rel(root, path)))
		if ext := filepath.Ext(name); ext != ".eml" && ext != ".txt" || strings.Contains(name, "/mbox/") || strings.Contains(name, "LICENSE") {
			return
		}
		texts, ok := referenceTexts(bytes.NewReader(data))
		if expected, err := os.ReadFile(strings.TrimSuffix(path, ".eml") + ".json"); err == nil {
			var m stalwartMessage
			testkit.Check(t, json.Unmarshal(expected, &m))
			texts, ok = m.texts(), true
		}
		if !ok {
			return
		}
		compared++
		want := strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
		got, _ := textOf(data, nil)
		// Bytes that are not UTF-8 are left to the tokenizer.
		plain := func(text string) string { return strings.ReplaceAll(string([]rune(text)), "|", " ") }
		same := plain(got) == plain(want)
		if _, deliberate := differences[name]; same == deliberate {
			t.Errorf("%s (listed as different: %v):\n got %.3000q\nwant %.3000q", name, deliberate, got, want)
		}
	})
	if compared < 140 {
		t.Errorf("only %d messages were compared", compared)
	}
}
