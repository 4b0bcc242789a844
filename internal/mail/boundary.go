package mail

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail/swar"
)

// maxDelimiter is the longest line that can be a boundary. RFC 2046 allows 74.
const maxDelimiter = 1024

// A delimiter is the place where a search for a boundary line ended.
type delimiter struct {
	found      bool
	start, end int // of the line, or both where the search must resume
	level      int // index in Walker.open
	closing    bool
}

// push opens the container p, and reports whether it names a boundary.
func (w *Walker) push(p *Part) bool {
	start := 0
	if len(w.open) > 0 {
		start = w.open[len(w.open)-1].end
	}
	field := p.Header.Get("content-type")
	w.boundaries = appendParam(w.boundaries[:start], field, "boundary")
	end := start + len(bytes.TrimRight(w.boundaries[start:], " \t"))
	if end == start {
		return false
	}
	comment := findParam(field, "boundary").comment
	w.boundaries = append(w.boundaries[:end], comment...)
	w.open = append(w.open, multipart{start, len(w.boundaries), len(comment), p.inside(), string(p.Type) == "multipart/digest"})
	return true
}

// findDelimiter finds the first line of window that is the boundary of any
// open container, so that an inner one need not be closed.
func (w *Walker) findDelimiter(window []byte, last, atLineStart bool) delimiter {
	limit := len(window)
	if !last {
		limit -= maxDelimiter
	}
	for at := 0; len(w.open) > 0 && at < limit; {
		start := nextHyphen(window[:limit], at)
		if start == limit {
			break
		}
		at = lineEnd(window, start)
		if start == 0 && !atLineStart || at-start >= maxDelimiter {
			continue
		}
		line, ok := bytes.CutPrefix(window[start:at], []byte("--"))
		if !ok {
			continue
		}
		line = bytes.TrimRight(line, " \t\r\n")
		for level := len(w.open) - 1; level >= 0; level-- {
			m := &w.open[level]
			tail, ok := bytes.CutPrefix(line, w.boundaries[m.start:m.end-m.comment])
			if ok {
				tail = bytes.TrimPrefix(tail, w.boundaries[m.end-m.comment:m.end])
			}
			if ok && (len(tail) == 0 || string(tail) == "--") {
				return delimiter{true, start, at, level, len(tail) > 0}
			}
		}
	}
	if !last {
		limit-- // keep one byte, which tells whether the next starts a line
	}
	return delimiter{start: limit, end: limit}
}

// nextHyphen returns the offset of the first hyphen from b[at] on that starts a
// line, or len(b). Base64 has no hyphens and so goes by at memory speed, but a
// stretch that has one, such as CSS, is likely to be full of them.
func nextHyphen(b []byte, at int) int {
	const stretch = 4 << 10
	for {
		i := bytes.IndexByte(b[at:], '-')
		if i < 0 {
			return len(b)
		}
		at += i
		if at == 0 || b[at-1] == '\n' {
			return at
		}
		end := min(at+stretch, len(b))
		if i := swar.IndexPair(b[at:end], '\n', '-'); i >= 0 {
			return at + i + 1
		}
		at = end
	}
}

// nextPart moves the cursor from the search result d to the next part's
// header, over the rest of a long body and any epilogues. It reports whether
// there is such a part.
func (w *Walker) nextPart(d delimiter, last bool) bool {
	for {
		w.in.Skip(d.end)
		switch {
		case d.found && !d.closing:
			w.open = w.open[:d.level+1]
			return true
		case d.found && d.level > 0:
			w.open = w.open[:d.level]
		case d.found:
			// Some readers show parts that follow the outermost closing line.
			w.open = w.open[:1]
		case last || len(w.open) == 0:
			return false
		}
		var window []byte
		window, last = w.in.Peek()
		d = w.findDelimiter(window, last, d.found)
	}
}
