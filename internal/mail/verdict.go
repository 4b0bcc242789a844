package mail

import (
	"bytes"
	"strconv"
)

// Stamped returns the verdict in a header's latest stamp, or "", and its score in
// tenths. Where chaff has not filtered the message, its sender may have written them.
func (h *Header) Stamped() (verdict string, tenths int16) {
	word, rest, _ := bytes.Cut(h.Get("x-chaff"), []byte(";"))
	_, rest, _ = bytes.Cut(rest, []byte("score="))
	score, _, _ := bytes.Cut(rest, []byte(";"))
	n, _ := strconv.ParseInt(string(bytes.Replace(score, []byte("."), nil, 1)), 10, 16) // 0 if it is no number
	return string(word), int16(n)
}
