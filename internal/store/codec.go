package store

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
	err  error
	keys int // of the current map: how many are written, or are left to read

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

// key passes a map's key, which is under 32 bytes long, and reports whether its
// value is to be passed. When reading, it is not if another key comes next.
func (c *codec) key(name string) bool {
	switch {
	case c.err != nil:
		return false
	case c.enc != nil:
		c.keys++
		c.err = c.enc.EncodeString(name)
		return true
	}
	rest := c.data[len(c.passed()):]
	if c.keys == 0 || len(rest) <= len(name) || rest[0] != 0xa0|byte(len(name)) || string(rest[1:][:len(name)]) != name {
		return false
	}
	c.keys--
	c.take()
	return true
}

// take reads a string or a bin in place.
func (c *codec) take() []byte {
	n, err := c.dec.DecodeBytesLen()
	c.require(err == nil && n <= c.in.Len())
	if c.err != nil || n <= 0 {
		return nil
	}
	start := len(c.passed())
	_, c.err = c.in.Seek(int64(n), io.SeekCurrent)
	return c.data[start : start+n]
}

// open passes the start of a map that is written with n keys.
func (c *codec) open(n int) {
	switch {
	case c.err != nil:
	case c.enc != nil:
		c.keys, c.err = 0, c.enc.EncodeMapLen(n)
	default:
		c.keys, c.err = c.dec.DecodeMapLen()
	}
}

// object passes a map of up to 15 keys, which fields passes.
func (c *codec) object(fields func(*codec)) {
	outer, start := c.keys, len(c.passed())
	c.open(0)
	fields(c)
	if c.enc != nil && c.err == nil {
		c.require(c.keys < 16)
		c.passed()[start] |= byte(c.keys)
	} else {
		c.require(c.keys == 0)
	}
	c.keys = outer
}

// nested passes a key and its map.
func (c *codec) nested(key string, fields func(*codec)) {
	if c.key(key) {
		c.object(fields)
	}
}

func scalar[T string | []byte | bool | float64 | uint64](c *codec, key string, v *T, encode func(*msgpack.Encoder, T) error, decode func(*msgpack.Decoder) (T, error)) {
	switch {
	case !c.key(key):
	case c.enc != nil:
		c.err = encode(c.enc, *v)
	default:
		*v, c.err = decode(c.dec)
	}
}

func (c *codec) string(key string, v *string) {
	scalar(c, key, v, (*msgpack.Encoder).EncodeString, func(*msgpack.Decoder) (string, error) {
		b := c.take()
		return string(b), c.err
	})
}

func (c *codec) bytes(key string, v *[]byte) {
	scalar(c, key, v, (*msgpack.Encoder).EncodeBytes, func(*msgpack.Decoder) ([]byte, error) {
		b := c.take()
		return b, c.err
	})
}

func (c *codec) bool(key string, v *bool) {
	scalar(c, key, v, (*msgpack.Encoder).EncodeBool, (*msgpack.Decoder).DecodeBool)
}

func (c *codec) float(key string, v *float64) {
	scalar(c, key, v, (*msgpack.Encoder).EncodeFloat64, (*msgpack.Decoder).DecodeFloat64)
}

func (c *codec) uint(key string, v *uint64) {
	scalar(c, key, v, (*msgpack.Encoder).EncodeUint, (*msgpack.Decoder).DecodeUint64)
}

// natural passes an integer that is not negative.
func natural[T int | int64](c *codec, key string, v *T) {
	n := uint64(*v)
	c.uint(key, &n)
	c.require(n <= math.MaxInt64/2 && uint64(T(n)) == n)
	if c.dec != nil {
		*v = T(n)
	}
}

// list passes a key and an array of at most limit maps.
func list[T Class | Column | change](c *codec, key string, items *[]T, limit int, fields func(*T, *codec)) {
	switch {
	case !c.key(key):
	case c.enc != nil:
		c.err = c.enc.EncodeArrayLen(len(*items))
	default:
		n, err := c.dec.DecodeArrayLen()
		c.require(err == nil && n >= 0 && n <= min(limit, c.in.Len()))
		if c.err == nil {
			*items = make([]T, n)
		}
	}
	for i := range *items {
		c.object(func(c *codec) { fields(&(*items)[i], c) })
	}
}
