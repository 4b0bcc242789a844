package corpus

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/mbox"
	"github.com/chaff/chaff/corpus/internal/rows"
	"github.com/chaff/chaff/corpus/internal/unpack"
	"github.com/chaff/chaff/tokenize"
)

// charsetNamed returns nil for no name.
func charsetNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	charset, err := htmlindex.Get(name)
	if err != nil || charset == encoding.Replacement {
		return nil, fmt.Errorf("Options.Encoding %q is not known; give a name such as utf-8, utf-16le, latin1, windows-1251, shift_jis or gbk", name)
	}
	return charset, nil
}

// warnOfCharset is called for a row or a text that is not UTF-8. Nothing in the bytes
// says what they are instead.
func (r *recogniser) warnOfCharset() {
	if r.charset == nil {
		r.warnOnce("has text that is not UTF-8, which is read as Latin-1; name its charset with Options.Encoding, " +
			"such as windows-1252 for Western European languages or windows-1251 for Cyrillic")
	}
}

// unpacked undoes any compression.
func (r *recogniser) unpacked(in *chunk.Reader, path string) *chunk.Reader {
	in.Peek(unpack.MagicSize)
	start := in.Bytes()
	content := unpack.Open(start, in)
	if content == nil {
		return in
	}
	out := chunk.NewReader(content, 0)
	if path == stdinPath && !r.opts.Labelled && len(out.Peek(1)) == 0 {
		// A message on its way in gets a verdict, whatever its sender began it with.
		return chunk.NewReader(bytes.NewReader(start), 0)
	}
	return out
}

// decode undoes compression and a byte-order mark, and converts from the
// charset of the options. Mail is exempt from that, since it declares its own.
func (r *recogniser) decode(in *chunk.Reader, path string) *chunk.Reader {
	in = r.unpacked(in, path)
	charset := r.charset
	switch mark := string(in.Peek(2)); {
	case mark == "\xef\xbb" && string(in.Peek(3)) == "\ufeff":
		in.Take(len("\ufeff"))
		return in
	case mark == "\xff\xfe" || mark == "\xfe\xff":
		charset = encoding.Nop
	case charset == nil || charset == unicode.UTF8 || rows.IsZip(in.Peek(headSize)):
		return in
	case r.opts.Kind != tokenize.Text && (isMail(in.Peek(headSize)) || mbox.Begins(in.Peek(headSize))):
		return in
	}
	return chunk.NewReader(transform.NewReader(in, unicode.BOMOverride(charset.NewDecoder())), 0)
}
