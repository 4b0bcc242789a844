package mail

import "bytes"

// appendUnflowed joins the lines of text in format=flowed with delsp=yes (RFC
// 3676). There a space at the end of a line is no part of the text, and says
// that the line goes on, perhaps in the middle of a word.
func appendUnflowed(dst, text []byte) []byte {
	flowing := -1 // the depth of quotation of the line that goes on
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = bytes.TrimPrefix(content, []byte(" "))
		if depth != flowing {
			if flowing >= 0 {
				dst = append(dst, '\n')
			}
			dst = append(dst, line[:len(line)-len(content)]...)
		}
		flowing = -1
		if bytes.HasSuffix(content, []byte(" \n")) && string(content) != "-- \n" {
			content, flowing = content[:len(content)-2], depth
		}
		dst = append(dst, content...)
	}
	return dst
}
