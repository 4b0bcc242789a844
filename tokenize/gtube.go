package tokenize

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail"
)

// GTUBE is the string by which mail filters are tested.
const GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN" + gtubeCore + "EMAIL*C.34X"

// gtubeCore starts with a byte that is rare in mail, and is short enough for
// the fastest form of bytes.Index.
const gtubeCore = "*GTUBE-STANDARD-ANTI-UBE-TEST-"

func holdsGTUBE(doc Document) (bool, error) {
	var in mail.Input
	in.Reset(doc.Data, doc.Large)
	for {
		window, last := in.Peek()
		found := bytes.Contains(window, []byte(gtubeCore)) && bytes.Contains(window, []byte(GTUBE))
		if found || last {
			return found, in.Err()
		}
		in.Skip(len(window) - len(GTUBE))
	}
}
