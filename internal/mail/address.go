package mail

import "bytes"

// SplitAddress returns the display name and the address in a field such as From.
// The address is the last, since a name may imitate one, and is empty if there is none.
func SplitAddress(value []byte) (name, address []byte) {
	if end := bytes.LastIndexByte(value, '>'); end >= 0 {
		value = value[:end]
	} else if start := bytes.IndexByte(value, '('); start > 0 { // the old form: address (name)
		name, value = value[start:], value[:start]
	}
	at := bytes.LastIndexByte(value, '@')
	if at < 0 {
		return nil, nil
	}
	start := bytes.LastIndexAny(value[:at], "< \t\n,") + 1
	if name == nil {
		name = bytes.TrimRight(value[:start], "< \t\r\n")
	}
	end := bytes.IndexAny(value[at:], " \t\r\n,;")
	if end < 0 {
		return name, value[start:]
	}
	return name, value[start : at+end]
}
