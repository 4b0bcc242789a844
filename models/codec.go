package models

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"

	"github.com/vmihailenco/msgpack/v5"
)

// A codec writes msgpack or reads it, so that one function can describe a
// structure for both. It reads field by field, in a fixed order and within
// bounds: msgpack's Unmarshal and Skip believe the lengths in damaged data.
// After the first error it does nothing.
type codec struct {
	err error

	enc *msgpack.Encoder
	out bytes.Buffer

	dec  *msgpack.Decoder
	in   bytes.Reader
	data []byte
}

var errMalformed = errors.New("unexpected content")

func newEncoder() *codec {
	c := new(codec)
	c.enc = msgpack.NewEncoder(&c.out)
	return c
}

func newDecoder(data []byte) *codec {
	c := &codec{data: data}
	c.in.Reset(data)
	c.dec = msgpack.NewDecoder(&c.in)
	return c
}

// passed returns all the bytes written or read so far.
func (c *codec) passed() []byte {
	if c.enc != nil {
		return c.out.Bytes()
	}
	return c.data[:len(c.data)-c.in.Len()]
}

func (c *codec) require(ok bool) {
	if !ok {
		c.err = cmp.Or(c.err, errMalformed)
	}
}

// key passes a map's key, or any other string that must be just so.
func (c *codec) key(name string) *codec {
	switch {
	case c.err != nil:
	case c.enc != nil:
		c.err = c.enc.EncodeString(name)
	default:
		c.require(string(c.take()) == name)
	}
	return c
}

// take reads a string or a bin in place.
func (c *codec) take() []byte {
	n, err := c.dec.DecodeBytesLen()
	if c.err = err; err != nil || n <= 0 {
		return nil
	}
	if c.require(n <= c.in.Len()); c.err != nil {
		return nil
	}
	start := len(c.passed())
	_, c.err = c.in.Seek(int64(n), io.SeekCurrent)
	return c.data[start : start+n]
}

// fields passes the start of a map of n entries.
func (c *codec) fields(n int) {
	switch {
	case c.err != nil:
	case c.enc != nil:
		c.err = c.enc.EncodeMapLen(n)
	default:
		got, err := c.dec.DecodeMapLen()
		c.err = err
		c.require(got == n)
	}
}

func scalar[T string | []byte | bool | float64 | uint64](c *codec, v *T, encode func(*msgpack.Encoder, T) error, decode func(*msgpack.Decoder) (T, error)) {
	switch {
	case c.err != nil:
	case c.enc != nil:
		c.err = encode(c.enc, *v)
	default:
		*v, c.err = decode(c.dec)
	}
}

func (c *codec) string(v *string) {
	scalar(c, v, (*msgpack.Encoder).EncodeString, func(*msgpack.Decoder) (string, error) {
		b := c.take()
		return string(b), c.err
	})
}

func (c *codec) bytes(v *[]byte) {
	scalar(c, v, (*msgpack.Encoder).EncodeBytes, func(*msgpack.Decoder) ([]byte, error) {
		b := c.take()
		return b, c.err
	})
}

func (c *codec) bool(v *bool) {
	scalar(c, v, (*msgpack.Encoder).EncodeBool, (*msgpack.Decoder).DecodeBool)
}

func (c *codec) float(v *float64) {
	scalar(c, v, (*msgpack.Encoder).EncodeFloat64, (*msgpack.Decoder).DecodeFloat64)
}

func (c *codec) uint(v *uint64) {
	scalar(c, v, (*msgpack.Encoder).EncodeUint, (*msgpack.Decoder).DecodeUint64)
}

// natural passes an integer that is not negative.
func natural[T int | int64](c *codec, v *T) {
	n := uint64(*v)
	c.uint(&n)
	if c.require(n <= math.MaxInt64/2 && uint64(T(n)) == n); c.dec != nil {
		*v = T(n)
	}
}

// list passes the length of an array of at most limit items, and then calls
// item with the index of each. When reading, it first calls grow.
func (c *codec) list(n, limit int, grow func(n int), item func(i int)) {
	switch {
	case c.err != nil:
	case c.enc != nil:
		c.err = c.enc.EncodeArrayLen(n)
	default:
		n, c.err = c.dec.DecodeArrayLen()
		if c.require(n >= 0 && n <= min(limit, c.in.Len())); c.err == nil {
			grow(n)
		}
	}
	for i := 0; i < n && c.err == nil; i++ {
		item(i)
	}
}
