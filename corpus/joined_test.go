package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/spool"
	"github.com/chaff/chaff/internal/testkit"
)

// written returns a message as its sender wrote it on a day in April.
func written(day int, fields, body string) string {
	return fmt.Sprintf("%sFrom: ann@example.org\nSubject: hello\nDate: %d Apr 2026 10:00:00 +0000\nMessage-ID: <%[2]d@example.org>\n\n%s", fields, day, body)
}

// delivered is written, after a mail server has received the message.
func delivered(day int, fields, body string) string {
	return fmt.Sprintf("Received: from a by mx.example.org; %d Apr 2026 10:00:05 +0000\n", day) + written(day, fields, body)
}

// tagged joins messages as mutt pipes them.
func tagged(messages ...string) string { return strings.Join(messages, "\n") + "\n" }

const multipart = "Content-Type: multipart/mixed; boundary=b\n"

// learnPiped says what comes of giving standard input to learn: "refused", "warned",
// or the number of documents.
func learnPiped(t *testing.T, framing corpus.Framing, input string) string {
	t.Helper()
	outcome, n := "", 0
	opts := piped(learning(), input)
	opts.Framing, opts.Warned = framing, func(string) { outcome = "warned" }
	for d, err := range corpus.Read(sources("spam=-"), opts) {
		if err != nil && strings.Contains(err.Error(), "pipe_split") {
			return "refused"
		}
		must(t, err)
		must(t, d.Close())
		n++
	}
	if outcome != "" && n == 1 {
		return outcome
	}
	return fmt.Sprint(n)
}

func TestJoinedMessagesAreNeverSplit(t *testing.T) {
	const text, parts = "text\n", "--b\n\ntext\n--b--\n"
	large := "--b\n\n" + strings.Repeat("0123456789abcde\n", spool.DefaultLimit/16) + "--b--\n"
	for name, c := range map[string]struct{ input, want string }{
		"by date":               {tagged(delivered(1, "", text), delivered(2, "", text), delivered(3, "", text)), "refused"},
		"of one moment":         {tagged(delivered(1, "", text), delivered(1, "", text)), "refused"},
		"never delivered":       {tagged(written(1, "", text), written(2, "", text)), "refused"},
		"undated":               {tagged(mail, mail, mail), "refused"},
		"from nobody":           {tagged(delivered(1, "", text), delivered(2, "From:\n", text)), "refused"},
		"with no bodies":        {tagged(delivered(1, "", ""), delivered(2, "", "")), "refused"},
		"with CRLF":             {strings.ReplaceAll(tagged(delivered(1, "", text), delivered(2, "", text)), "\n", "\r\n"), "refused"},
		"by cat":                {delivered(1, "", text) + delivered(2, "", text), "refused"},
		"after one separator":   {separator + tagged(delivered(1, "", text), delivered(2, "", text)), "refused"},
		"after the last part":   {tagged(delivered(2, multipart, parts), delivered(1, "", text)), "refused"},
		"after a large one":     {tagged(delivered(2, multipart, large), delivered(1, "", text)), "refused"},
		"plain, newest first":   {tagged(delivered(2, "", text), delivered(1, "", text)), "warned"},
		"after a ruled footer":  {tagged(delivered(1, "", "text\n-----\n"), delivered(2, "", text)), "warned"},
		"after an unclosed one": {tagged(delivered(1, multipart, "--b\n\ntext\n"), delivered(2, "", text)), "warned"},
	} {
		if got := learnPiped(t, corpus.Unframed, c.input); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		for _, framing := range []corpus.Framing{corpus.Single, corpus.Marked} {
			if got := learnPiped(t, framing, c.input); got != "1" {
				t.Errorf("%s, with framing %d: got %s, want one document", name, framing, got)
			}
		}
		expect(t, piped(classifying(), c.input), "-", "-")
	}
}

func TestMessagesThatHoldOthersAreLearned(t *testing.T) {
	old := delivered(1, "", "text\n\n")
	skewed := delivered(9, "", "text\n\n") // by a server whose clock is wrong
	for name, c := range map[string]struct{ input, want string }{
		"inline forward":     {delivered(2, "", "See this.\n\n----- Forwarded message -----\n\n"+old), "1"},
		"introduced":         {delivered(2, "", "Begin forwarded message:\n\n"+old), "1"},
		"forward by subject": {delivered(2, "Subject: Fwd: hello\n", old), "1"},
		"a reader's summary": {delivered(2, "", "Yes.\n\n"+written(3, "", "text\n\n")), "1"},
		"quoted":             {delivered(2, "", "> "+strings.ReplaceAll(skewed, "\n", "\n> ")+"\n\n"), "1"},
		"attached":           {delivered(2, multipart, "--b\nContent-Type: message/rfc822\n\n"+skewed+"--b--\n\n"), "1"},
		"attached, unclosed": {delivered(2, multipart, "--b\nContent-Type: message/rfc822\n\n"+old), "1"},
		"enclosed":           {delivered(2, "Content-Type: message/rfc822\n", old), "1"},
		"MIME digest":        {delivered(2, "Content-Type: multipart/digest; boundary=b\n", "--b\n\n"+old+"--b\n\n"+old+"--b--\n"), "1"},
		"plain digest":       {written(2, "", "Topics\n\n"+strings.Repeat("----------\n\nMessage: 1\n"+written(1, "", "text\n\n"), 3)), "1"},
		"bounce":             {delivered(1, "Return-Path: <>\n", "It could not be delivered.\n\n"+old), "1"},
		"bounce, skewed":     {delivered(1, "Return-Path: <>\n", "It could not be delivered.\n\n"+skewed), "warned"},
		"pasted":             {delivered(2, "", "What do you make of this?\n\n"+old), "warned"},
	} {
		if got := learnPiped(t, corpus.Unframed, c.input); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestNoPublicMessageIsTakenForSeveral(t *testing.T) {
	for _, name := range []string{"spamassassin", "today", "recent-spam", "mime"} {
		testkit.Files(t, name, func(path string, data []byte) {
			// The line feed is what mutt adds when one message is tagged.
			if !strings.Contains(path, "mbox") && strings.Contains(string(data), "\nFrom:") && learnPiped(t, corpus.Unframed, string(data)+"\n") == "refused" {
				t.Errorf("%s is refused", path)
			}
		})
	}
}

func TestFramingOverrulesTheSender(t *testing.T) {
	hiding := boxed("X-IMAP: 1 2") + boxed("X-Status: D") + boxed("X-Mozilla-Status: 0008")
	for _, c := range []struct {
		framing     corpus.Framing
		input, want string
	}{
		{corpus.Unframed, trap, "2"},
		{corpus.Single, trap, "1"},
		{corpus.Marked, hiding, "3"},
	} {
		if got := learnPiped(t, c.framing, c.input); got != c.want {
			t.Errorf("with framing %d, %q gave %s, want %s", c.framing, c.input, got, c.want)
		}
	}
}
