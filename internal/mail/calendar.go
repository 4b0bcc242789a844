package mail

import "bytes"

// appendUnfolded joins the lines of an invitation (RFC 5545), which are folded
// anywhere, even inside a character.
func appendUnfolded(dst, calendar []byte) []byte {
	for line := range bytes.Lines(calendar) {
		if line[0] == ' ' || line[0] == '\t' {
			dst, line = bytes.TrimSuffix(dst, []byte("\n")), line[1:]
		}
		dst = append(dst, line...)
	}
	return dst
}

// appendInvitation appends what a reader is shown of an unfolded invitation:
// its text, or else its description in HTML, which only some show.
func appendInvitation(dst, calendar []byte, format Format) []byte {
	for line := range bytes.Lines(calendar) {
		name, params, value := cutProperty(line)
		if propertyFormat(name) != format {
			continue
		}
		if HasPrefixFold(name, "organizer") {
			dst = append(appendParam(dst, params, "cn"), ' ')
		}
		dst = appendCalendarText(dst, value)
	}
	return dst
}

func propertyFormat(name []byte) Format {
	var buf [16]byte
	switch string(AppendLower(buf[:0], name[:min(len(name), len(buf))])) {
	case "summary", "description", "location", "comment", "contact", "organizer", "url", "attach", "conference",
		"": // a line that is no property
		return Plain
	case "x-alt-desc":
		return HTML
	}
	return Opaque
}

// cutProperty splits "name;params:value". Any other line is all value.
func cutProperty(line []byte) (name, params, value []byte) {
	n := bytes.IndexAny(line, ";: ")
	if n < 0 || line[n] == ' ' {
		return nil, nil, line
	}
	quoted := false
	for i := n; i < len(line); i++ {
		switch {
		case line[i] == '"':
			quoted = !quoted
		case line[i] == ':' && !quoted:
			return line[:n], line[n:i], line[i+1:]
		}
	}
	return nil, nil, line
}

func appendCalendarText(dst, value []byte) []byte {
	for {
		plain, rest, _ := bytes.Cut(value, []byte(`\`))
		dst = append(dst, plain...)
		if len(rest) == 0 {
			return dst
		}
		c := rest[0]
		if lower(c) == 'n' {
			c = '\n'
		}
		dst, value = append(dst, c), rest[1:]
	}
}
