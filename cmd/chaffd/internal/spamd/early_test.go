package spamd

import (
	"bufio"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/internal/testkit"
)

func TestReportHasLengthOnlyFromVersion13(t *testing.T) {
	for version, want := range map[string]bool{"1.2": false, "1.3": true, "1.5": true} {
		r := testkit.Must(readRequest(bufio.NewReader(strings.NewReader("REPORT SPAMC/" + version + "\r\n\r\n"))))
		var reply strings.Builder
		out := bufio.NewWriter(&reply)
		testkit.Check(t, new(Server).writeVerdict(out, &r, spam.Judgement{Verdict: classifier.Ham}, classifier.Document{}))
		testkit.Check(t, out.Flush())
		if got := reply.String(); strings.Contains(got, "Content-length") != want || !strings.Contains(got, "\r\n\r\nchaff: ham") {
			t.Errorf("the reply to version %s is %q; want a report, with a length: %v", version, got, want)
		}
	}
}
