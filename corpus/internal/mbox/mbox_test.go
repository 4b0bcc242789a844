package mbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/internal/spool"
)

const (
	from   = "From ann@example.org Mon Jan  2 15:04:05 2006\n"
	header = "Subject: hello\n\n"
	plain  = from + header + "text\n\n"
)

func split(src io.Reader) (messages []string, err error) {
	for r := NewReader(chunk.NewReader(src, 0)); r.More(); {
		start := r.Offset()
		m, err := r.Next()
		if err != nil {
			return messages, err
		}
		if m.Spool != nil {
			_, large := m.Spool.Content()
			m.Data, err = io.ReadAll(large)
			err = errors.Join(err, m.Spool.Close())
		}
		if err != nil || (m.Spool != nil) != (len(m.Data) > spool.DefaultLimit) {
			return nil, errors.Join(err, fmt.Errorf("%d bytes, on disk: %t", len(m.Data), m.Spool != nil))
		}
		if r.Offset() != start+int64(len(m.Data)) {
			return nil, fmt.Errorf("%d bytes lie from offset %d to %d", len(m.Data), start, r.Offset())
		}
		messages = append(messages, string(m.Data))
	}
	return messages, nil
}

func counted(body string, length int) string {
	return fmt.Sprintf("%sContent-Length: %d\n%s%s\n", from, length, header, body)
}

func dialects() map[string][]string {
	forwarded := "forwarded:\n" + plain
	return map[string][]string{
		"usual":                    {plain, plain},
		"CRLF":                     {strings.ReplaceAll(plain, "\n", "\r\n"), "From \r\nTo: a\r\n\r\n"},
		"Thunderbird":              {"From - Mon Jan 02 15:04:05 2006\n" + header, "From - \n" + header},
		"bare":                     {"From \n" + header, "From \n" + header},
		"Takeout":                  {plain, "From 1545@xxx Fri Sep 16 22:26:51 +0000 2016\n" + header},
		"another form of date":     {plain, "From ann 2006-01-02 15:04\n" + header},
		"no empty line before":     {from + header + "text\n", plain},
		"no header":                {from + "\ntext\n", from + "text\n"},
		"no last line feed":        {plain, from + header + "end"},
		"two separators":           {from + plain, plain},
		"quoted":                   {from + header + ">" + plain + ">>" + plain},
		"prose":                    {from + header + "From now on\n\nFrom Oslo with love\nYear: 1963\n\nFrom 10:30 to 11:30\n\nFrom me\n"},
		"old From field":           {from + "From :ann\n" + header},
		"Content-Length":           {counted(forwarded, len(forwarded)), plain},
		"Content-Length, last":     {plain, counted(forwarded, len(forwarded))},
		"Content-Length too long":  {counted("text\n", 30), plain, plain},
		"Content-Length too short": {counted("text\n", 2), plain},
		"Content-Length past end":  {counted("text\n", 9999), plain},
		"Content-Length negative":  {counted("text\n", -70), plain},
	}
}

func TestDialects(t *testing.T) {
	for name, want := range dialects() {
		t.Run(name, func(t *testing.T) {
			file := "\n" + strings.Join(want, "")
			got, err := split(iotest.OneByteReader(strings.NewReader(file)))
			if !Begins([]byte(file)) || err != nil || !slices.Equal(got, want) {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
}

func TestLargeMessagesGoToDisk(t *testing.T) {
	for _, excess := range []int{-1, 0, 1, 2, 3, 7, spool.DefaultLimit + 3} {
		padding := strings.Repeat("x", spool.DefaultLimit+excess-len(plain))
		body := padding + "\n" + plain
		want := []string{from + header + padding + "text\n\n", plain, counted(body, len(body)), from + header + padding + "text\n\n"}
		if got, err := split(strings.NewReader(strings.Join(want, ""))); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d past the limit: %d messages, %v", excess, len(got), err)
		}
	}
}

func TestMessageCutShortByAnErrorIsNotReturned(t *testing.T) {
	broken := errors.New("broken")
	got, err := split(io.MultiReader(strings.NewReader(plain+from+header+"ha"), iotest.ErrReader(broken)))
	if !errors.Is(err, broken) || !slices.Equal(got, []string{plain}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestQuotedMessagesComeBack(t *testing.T) {
	lines := rapid.SampledFrom([]string{"\n", "From here on\n", ">" + from, "To: bob\n", "a From \n", strings.Repeat("F", 9000) + "\n"})
	rapid.Check(t, func(t *rapid.T) {
		var want []string
		for _, body := range rapid.SliceOfN(rapid.SliceOf(lines), 1, 20).Draw(t, "bodies") {
			want = append(want, from+header+strings.Join(body, ""))
		}
		if got, err := split(iotest.HalfReader(strings.NewReader(strings.Join(want, "")))); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %d messages of %d, %v", len(got), len(want), err)
		}
	})
}

// FuzzReader checks that no byte is lost, and that how a stream arrives does
// not change how it is split.
func FuzzReader(f *testing.F) {
	for _, messages := range dialects() {
		f.Add([]byte(strings.Join(messages, "")))
	}
	f.Fuzz(func(t *testing.T, rest []byte) {
		file := append([]byte(from), rest...)
		whole, err := split(bytes.NewReader(file))
		if err != nil || strings.Join(whole, "") != string(file) {
			t.Fatalf("got %q, %v", whole, err)
		}
		if trickled, err := split(iotest.OneByteReader(bytes.NewReader(file))); err != nil || !slices.Equal(trickled, whole) {
			t.Fatalf("got %q, %v; want %q", trickled, err, whole)
		}
	})
}
