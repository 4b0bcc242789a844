package mail

import "bytes"

// A Format says how a mail reader presents the body of a part.
type Format uint8

// The formats.
const (
	Opaque    Format = iota // not as text
	Plain                   // text/plain
	HTML                    // HTML, XHTML
	AMP                     // HTML of a kind that few readers show
	Calendar                // an invitation
	OtherText               // any other text, as it is written
	enclosed                // a whole message
)

// formatOf goes by the media type. Readers open a file of some application's
// type, most often application/octet-stream, by its name.
func formatOf(mediaType, filename []byte) (format Format, byName bool) {
	switch string(mediaType) {
	case "text/plain":
		return Plain, false
	case "text/html", "application/xhtml+xml":
		return HTML, false
	case "text/x-amp-html":
		return AMP, false
	case "text/calendar", "text/x-vcalendar", "application/ics":
		return Calendar, false
	case "message/rfc822", "message/global":
		return enclosed, false
	}
	major, _, _ := bytes.Cut(mediaType, []byte("/"))
	switch string(major) {
	case "text", "message", "multipart":
		return OtherText, false
	case "image", "audio", "video":
		return Opaque, false
	}
	return formatOfName(filename), true
}

func formatOfName(filename []byte) Format {
	filename = bytes.TrimRight(filename, ". ")
	var buf [8]byte
	extension := filename[max(0, bytes.LastIndexByte(filename, '.')):]
	switch string(AppendLower(buf[:0], extension[:min(len(extension), len(buf))])) {
	case ".txt", ".text":
		return Plain
	case ".html", ".htm", ".shtml", ".xhtml":
		return HTML
	case ".ics", ".vcs":
		return Calendar
	case ".eml", ".mht", ".mhtml":
		return enclosed
	}
	return Opaque
}
