package mail

import (
	"bytes"
	"errors"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxCharsets bounds the cache of decoders, whose keys senders choose.
const maxCharsets = 64

// A Decoder turns declared charsets and encoded words into UTF-8. The zero
// value is ready, and can be reused by one goroutine at a time.
type Decoder struct {
	charsets map[string]transform.Transformer
	name     []byte
	pending  []byte
	word     []byte
	lines    []byte
	param    []byte
}

// toUTF8 returns text in UTF-8, using *buf if it has to convert. Text in no
// charset or an unknown one is returned as it is.
func (d *Decoder) toUTF8(buf *[]byte, text, charset []byte) []byte {
	d.name = AppendLower(d.name[:0], charset[:min(len(charset), 40)])
	switch string(d.name) {
	case "", "utf-8", "us-ascii":
		return text
	case "utf-7", "unicode-1-1-utf-7":
		*buf = appendUTF7((*buf)[:0], text)
		return *buf
	}
	// Of the rest, only UTF-16 and ISO-2022 spell other characters with ASCII's
	// bytes, and they show it by a NUL or an escape.
	if IsASCII(text) && bytes.IndexByte(text, 0x1b) < 0 && bytes.IndexByte(text, 0) < 0 && !bytes.HasPrefix(d.name, []byte("utf-16")) {
		return text
	}
	t := d.transformer()
	if t == nil {
		return text
	}
	t.Reset()
	out := (*buf)[:0]
	for {
		out = slices.Grow(out, 2*len(text)+16)
		wrote, read, err := t.Transform(out[len(out):cap(out)], text, true)
		out, text = out[:len(out)+wrote], text[read:]
		if !errors.Is(err, transform.ErrShortDst) {
			*buf = append(out, text...)
			return *buf
		}
	}
}

func (d *Decoder) transformer() transform.Transformer {
	t, ok := d.charsets[string(d.name)]
	if ok {
		return t
	}
	name := string(d.name)
	if name == "utf-16" {
		name = "utf-16be" // RFC 2781; the web's index says little-endian
	}
	// The index maps some charsets to a decoder that discards the text, which
	// would let a sender hide it.
	if e, err := htmlindex.Get(name); err == nil && e != encoding.Replacement {
		t = unicode.BOMOverride(e.NewDecoder())
	}
	if d.charsets == nil || len(d.charsets) >= maxCharsets {
		d.charsets = map[string]transform.Transformer{}
	}
	d.charsets[string(d.name)] = t
	return t
}

// AppendValue appends a field's value with its encoded words (RFC 2047) in
// UTF-8. Neighbouring words in one charset are joined before they are
// converted, since mailers split them in the middle of a character. Folds
// become bare line feeds.
func (d *Decoder) AppendValue(dst, value []byte) []byte {
	value = withLineFeeds(&d.lines, value)
	if bytes.IndexByte(value, '?') < 0 {
		return append(dst, value...)
	}
	var charset []byte
	raw := d.pending[:0]
	flush := func() {
		dst = append(dst, d.toUTF8(&d.word, raw, charset)...)
		raw = raw[:0]
	}
	afterWord := false
	for {
		i := bytes.Index(value, []byte("=?"))
		if i < 0 {
			break
		}
		w, ok := cutEncodedWord(value[i+2:])
		if !ok {
			flush()
			dst, value, afterWord = append(dst, value[:i+2]...), value[i+2:], false
			continue
		}
		if joined := afterWord && len(bytes.TrimSpace(value[:i])) == 0; !joined {
			flush()
			dst = append(dst, value[:i]...)
		} else if !bytes.EqualFold(w.charset, charset) {
			flush()
		}
		raw, charset, value, afterWord = w.appendDecoded(raw), w.charset, w.rest, true
	}
	flush()
	d.pending = raw
	return append(dst, value...)
}

// withLineFeeds returns text with CRLF as LF, using *buf if there is any, so
// that limits cut a message at the same place whichever it is stored with.
func withLineFeeds(buf *[]byte, text []byte) []byte {
	i := bytes.IndexByte(text, '\r')
	if i < 0 {
		return text
	}
	out := (*buf)[:0]
	for ; i >= 0; i = bytes.IndexByte(text, '\r') {
		out, text = append(out, text[:i]...), text[i+1:]
		if len(text) == 0 || text[0] != '\n' && text[0] != '\r' {
			out = append(out, '\r')
		}
	}
	*buf = append(out, text...)
	return *buf
}

type encodedWord struct {
	charset, text, rest []byte
	base64              bool
}

// cutEncodedWord reads "charset?q?text?=". Each search ends at the next
// question mark, which keeps a value full of false starts linear.
func cutEncodedWord(b []byte) (w encodedWord, ok bool) {
	w.charset, b, ok = bytes.Cut(b, []byte("?"))
	if !ok || len(b) < 2 || b[1] != '?' || lower(b[0]) != 'b' && lower(b[0]) != 'q' {
		return w, false
	}
	w.base64 = lower(b[0]) == 'b'
	w.charset, _, _ = bytes.Cut(w.charset, []byte("*")) // a language may follow
	w.text, b, _ = bytes.Cut(b[2:], []byte("?"))
	w.rest, ok = bytes.CutPrefix(b, []byte("="))
	return w, ok
}

func (w encodedWord) appendDecoded(dst []byte) []byte {
	if w.base64 {
		return appendBase64(dst, w.text)
	}
	for text, more := w.text, true; more; {
		var piece []byte
		piece, text, more = bytes.Cut(text, []byte("_"))
		dst = AppendUnescaped(dst, piece, '=')
		if more {
			dst = append(dst, ' ')
		}
	}
	return dst
}

// metaCharset returns the charset that an HTML document declares in a meta
// element near its start.
func metaCharset(html []byte) []byte {
	html = html[:min(len(html), 1024)]
	for {
		_, tag, found := bytes.Cut(html, []byte("<"))
		if !found {
			return nil
		}
		tag, html, _ = bytes.Cut(tag, []byte(">"))
		if !HasPrefixFold(tag, "meta") {
			continue
		}
		for i := range tag {
			if HasPrefixFold(tag[i:], "charset=") {
				name := bytes.TrimRight(firstToken(bytes.TrimLeft(tag[i+len("charset="):], `'`)), `'/`)
				if HasPrefixFold(name, "utf-16") {
					return nil // this was readable as ASCII, so it is not
				}
				return name
			}
		}
	}
}
