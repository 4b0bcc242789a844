package mail

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
)

const correspondence = `X-Chaff: unsure; probability=0.3; score=-0.5; reason="between"
To: "Lee, \"Ann\"" <ann@a.example>, bob@b.example (Bob)
Cc: team: cy@c.example;, undisclosed-recipients:;
References: <1@a> <2@b>
List-Post: <mailto:talk@lists.example?subject=hello>

`

func TestCorrespondence(t *testing.T) {
	var h Header
	h.Parse([]byte(correspondence))
	verdict, tenths := h.Stamped()
	got := fmt.Sprintf("%s %s %s %v %s %d", slices.Collect(h.Recipients()), h.Parent(), h.ListAddress(), h.IsAutomatic(), verdict, tenths)
	if want := "[ann@a.example bob@b.example cy@c.example] 2@b talk@lists.example true unsure -5"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzCorrespondence(f *testing.F) {
	f.Add([]byte(correspondence))
	f.Fuzz(func(t *testing.T, message []byte) {
		var h Header
		h.Parse(message)
		verdict, _ := h.Stamped()
		for _, part := range append(slices.Collect(h.Recipients()), h.Parent(), h.ListAddress(), []byte(verdict)) {
			if !bytes.Contains(message, part) {
				t.Errorf("%q is not in the message", part)
			}
		}
	})
}
