package cluster

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// chunkSize leaves room for Redis's own headers, without which its
	// allocator would round each chunk up by a quarter.
	chunkSize = 256<<10 - 256

	// leaseTime is how long a host that dies while it uploads holds up the rest.
	leaseTime = 15 * time.Second
)

// A manifest describes the snapshot.
type manifest struct {
	Sum    string // SHA-256, in hexadecimal
	Chunks int64
	Since  int64 // bytes of changes that have followed it
}

// A purpose says what becomes of the stream when a snapshot is published.
type purpose string

const (
	// routine trims the stream to the snapshot before, which leaves the entries
	// that a host a little behind still needs.
	routine purpose = "routine"
	// restore starts the stream anew. Nothing is appended in the meantime.
	restore purpose = "restore"
)

const leaseScript = `
local holder, time, sum, head = unpack(ARGV)
local held, restoring = redis.call('GET', lease), string.find(holder, '^restore')
if held and held ~= holder and (string.find(held, '^restore') or not restoring) then return false end
if (redis.call('HGET', manifest, 'sum') or '') ~= sum or restoring and select(2, last()) ~= head then return false end
redis.call('SET', lease, holder, 'PX', time)
redis.call('DEL', upload)
return {}`

const chunkScript = `
local holder, time, chunk = unpack(ARGV)
if redis.call('GET', lease) ~= holder then return false end
redis.call('RPUSH', upload, chunk)
redis.call('PEXPIRE', upload, time)
redis.call('PEXPIRE', lease, time)
return {}`

const commitScript = `
local holder, id, tag, sum, chunks = unpack(ARGV)
if redis.call('GET', lease) ~= holder or redis.call('LLEN', upload) ~= tonumber(chunks) then return false end
local before = redis.call('HGET', manifest, 'id')
if string.find(holder, '^restore') then
	redis.call('DEL', stream)
	redis.call('XADD', stream, id, 'tag', tag)
elseif not has(id, tag) then
	return false
elseif before then
	redis.call('XTRIM', stream, 'MINID', before)
end
redis.call('RENAME', upload, snapshot)
redis.call('PERSIST', snapshot)
redis.call('HSET', manifest, 'id', id, 'tag', tag, 'sum', sum, 'chunks', chunks, 'since', 0)
return {}`

const releaseScript = `
if redis.call('GET', lease) == ARGV[1] then redis.call('DEL', lease, upload) end
return {}`

// publish replaces the snapshot, whole or not at all, unless Redis has moved on
// from seen. Write writes the snapshot and returns its position.
func (d *database) publish(ctx context.Context, why purpose, seen view, write func(io.Writer) (position, error)) error {
	holder, lease, head := string(why)+" "+d.name, leaseTime.Milliseconds(), ""
	if seen.last.origin != "" {
		head = seen.last.tag()
	}
	if _, err := d.run(ctx, leaseScript, nil, holder, lease, seen.manifest.Sum, head); err != nil {
		return err
	}
	defer func() { _, _ = d.run(ctx, releaseScript, nil, holder) }() // it also expires

	sum, chunks := sha256.New(), 0
	out := bufio.NewWriterSize(chunkWriter(func(chunk []byte) error {
		chunks++
		_, err := d.run(ctx, chunkScript, nil, holder, lease, chunk)
		return err
	}), chunkSize)
	at, err := write(io.MultiWriter(sum, out))
	if err == nil {
		err = out.Flush()
	}
	if err == nil {
		_, err = d.run(ctx, commitScript, nil, holder, at.id(), at.tag(), hex.EncodeToString(sum.Sum(nil)), chunks)
	}
	return err
}

// A chunkWriter is called with each piece of at most chunkSize bytes.
type chunkWriter func([]byte) error

func (w chunkWriter) Write(b []byte) (n int, err error) {
	for chunk := range slices.Chunk(b, chunkSize) {
		if err := w(chunk); err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

const discardScript = `
if redis.call('HGET', manifest, 'sum') ~= ARGV[1] then return false end
redis.call('HDEL', manifest, 'sum')
return {}`

// download writes the snapshot that m describes. One that fails its checksum,
// and has not merely been replaced, is discarded so that a host writes another.
func (d *database) download(ctx context.Context, m manifest, w io.Writer) error {
	sum := sha256.New()
	for i := range m.Chunks {
		chunk, err := d.client.LIndex(ctx, snapshotKey, i).Bytes()
		if errors.Is(err, redis.Nil) {
			return errNotNow
		} else if err != nil {
			return redisError(err)
		}
		if _, err := io.MultiWriter(sum, w).Write(chunk); err != nil {
			return err
		}
	}
	if hex.EncodeToString(sum.Sum(nil)) == m.Sum {
		return nil
	}
	if _, err := d.run(ctx, discardScript, nil, m.Sum); err != nil {
		return err
	}
	return redisError(errors.New("its snapshot fails its checksum, so another host must write a new one"))
}
