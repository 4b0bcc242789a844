package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// The keys.
const (
	streamKey   = "chaff:stream"   // entries, with the fields tag and change
	manifestKey = "chaff:manifest" // a hash that describes the snapshot
	snapshotKey = "chaff:snapshot" // a list of its chunks
	uploadKey   = "chaff:upload"   // the next snapshot, while it is written
	leaseKey    = "chaff:lease"    // who is writing it
	pendingKey  = "chaff:pending:" // and a hash: an entry whose client has had no answer
)

const (
	batchSize = 128                    // entries read at once
	idleTime  = 500 * time.Millisecond // between looks, since deleting a stream wakes no reader
)

// errNotNow means that Redis has changed since it was looked at, or that
// another host is writing a snapshot.
var errNotNow = errors.New("another host is ahead")

// prelude begins every script, and names the keys that run passes.
const prelude = `
local stream, manifest, snapshot, upload, lease, pending = unpack(KEYS)
local function has(id, tag)
	local entry = redis.call('XRANGE', stream, id, id)[1]
	return entry ~= nil and entry[2][2] == tag
end
local function last()
	local entry = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
	if entry then return entry[1], entry[2][2] end
	return '', ''
end
local function beingRestored()
	return string.find(redis.call('GET', lease) or '', '^restore')
end
local function add(tag, change)
	local id = string.format('%d-1', string.match(last(), '^%d+') + 1)
	redis.call('XADD', stream, id, 'tag', tag, 'change', change)
	redis.call('HINCRBY', manifest, 'since', #change)
	return id
end
`

// run runs a script, which Redis does atomically. The script returns a list of
// strings, or false for errNotNow.
func (d *database) run(ctx context.Context, script string, moreKeys []string, args ...any) ([]string, error) {
	keys := append([]string{streamKey, manifestKey, snapshotKey, uploadKey, leaseKey}, moreKeys...)
	reply, err := d.client.Eval(ctx, prelude+script, keys, args...).StringSlice()
	if errors.Is(err, redis.Nil) {
		return nil, errNotNow
	}
	return reply, redisError(err)
}

// pending returns the keys that remember the latest change to c's documents.
func (c change) pending() (keys []string) {
	for _, id := range c.identities() {
		sum := sha256.Sum256(append(id[:], c.user...))
		keys = append(keys, fmt.Sprintf("%s%x", pendingKey, sum[:16]))
	}
	return keys
}

// A change of several documents takes over no entry, since forgetting twice does no harm.
const appendScript = `
local from, fromTag, tag, label, change = unpack(ARGV)
local others = {select(7, unpack(KEYS))}
if not has(from, fromTag) or beingRestored() then return false end
local before = redis.call('HMGET', pending, 'label', 'id', 'tag')
if #others == 0 and before[1] == label and has(before[2], before[3]) then return {before[2], before[3]} end
local id = add(tag, change)
if #others > 0 then redis.call('DEL', unpack(others)) end
redis.call('HSET', pending, 'label', label, 'id', id, 'tag', tag)
redis.call('EXPIRE', pending, 7 * 24 * 3600)
return {id, tag}`

// append adds a change to the stream, provided that the stream has the entry
// from. If the change is there already and unconfirmed, that is its position.
func (d *database) append(ctx context.Context, from position, c change) (position, error) {
	reply, err := d.run(ctx, appendScript, c.pending(), from.id(), from.tag(), from.newTag(), c.label, c.encode())
	if err != nil {
		return position{}, err
	}
	if len(reply) == 2 {
		if at, ok := parsePosition(reply[0], reply[1]); ok {
			return at, nil
		}
	}
	return position{}, redisError(errMalformed)
}

const appendAfterScript = `
if select(2, last()) ~= ARGV[1] or beingRestored() then return false end
for i = 2, #ARGV, 2 do add(ARGV[i], ARGV[i + 1]) end
return {}`

// appendAfter adds changes to the stream, provided that it ends with the entry last.
func (d *database) appendAfter(ctx context.Context, last position, changes []change) error {
	args := []any{last.tag()}
	for _, c := range changes {
		args = append(args, last.newTag(), c.encode())
	}
	_, err := d.run(ctx, appendAfterScript, nil, args...)
	return err
}

const confirmScript = `
if redis.call('HGET', pending, 'tag') == ARGV[1] then redis.call('DEL', pending) end
return {}`

// confirm notes that a change's client is getting its answer, so that the same
// change from now on is meant as a repeat.
func (d *database) confirm(ctx context.Context, c change, at position) {
	_, _ = d.run(ctx, confirmScript, c.pending(), at.tag()) // at worst, one repeat is taken for a retry
}

// A view is what Redis held at one moment.
type view struct {
	last     position // zero if there is no stream
	entries  []entry  // from the sequence asked for
	manifest manifest
	snapshot position // zero unless the snapshot is whole, and no entry after it is missing
}

// head returns the furthest position that Redis knows, or zero.
func (v view) head() position {
	if v.last.origin == "" {
		return v.snapshot
	}
	return v.last
}

// lookScript is a script because a full Redis runs one that only reads, but refuses
// any transaction. Its reply has the manifest's five fields, the snapshot's
// chunks, and then entries of three strings: the first, the last, and those asked for.
const lookScript = `
local from, count = unpack(ARGV)
local reply = redis.call('HMGET', manifest, 'id', 'tag', 'sum', 'chunks', 'since')
for i = 1, #reply do reply[i] = reply[i] or '' end
table.insert(reply, tostring(redis.call('LLEN', snapshot)))
local function list(entries)
	for _, entry in ipairs(entries) do
		local fields = {}
		for i = 1, #entry[2], 2 do fields[entry[2][i]] = entry[2][i + 1] end
		for _, text in ipairs({entry[1], fields.tag or '', fields.change or ''}) do table.insert(reply, text) end
	end
end
list(redis.call('XRANGE', stream, '-', '+', 'COUNT', 1))
list(redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1))
list(redis.call('XRANGE', stream, from, '+', 'COUNT', count))
return reply`

func (d *database) look(ctx context.Context, from position) (v view, err error) {
	const beforeEntries = 6
	reply, err := d.run(ctx, lookScript, nil, from.id(), batchSize)
	if err != nil {
		return v, err
	}
	entries, err := entriesOf(reply[beforeEntries:])
	if err != nil {
		return v, err
	}
	var first position
	if len(entries) > 0 {
		first, v.last, v.entries = entries[0].at, entries[1].at, entries[2:]
	}
	id, tag, sum, chunks, since, held := reply[0], reply[1], reply[2], reply[3], reply[4], reply[5]
	v.manifest.Sum = sum
	v.manifest.Chunks, _ = strconv.ParseInt(chunks, 10, 64) // 0 if there is none
	v.manifest.Since, _ = strconv.ParseInt(since, 10, 64)
	at, ok := parsePosition(id, tag)
	if ok && sum != "" && chunks == held && first.sequence <= at.sequence {
		v.snapshot = at
	}
	return v, nil
}

func entriesOf(texts []string) (entries []entry, err error) {
	const perEntry = 3
	for fields := range slices.Chunk(texts, perEntry) {
		id, tag, body := fields[0], fields[1], fields[2]
		at, ok := parsePosition(id, tag)
		if !ok {
			return nil, fmt.Errorf("chaffd did not write the entry %s: delete the key %s, and the hosts will restore it", id, streamKey)
		}
		entries = append(entries, entry{at, []byte(body)})
	}
	return entries, nil
}

// wait returns when the stream has an entry after a position, or after idleTime.
func (d *database) wait(ctx context.Context, after position) error {
	const patience = 5 * time.Second // go-redis would give a silent server ten
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := d.client.XRead(ctx, &redis.XReadArgs{Streams: []string{streamKey, after.id()}, Count: 1, Block: idleTime}).Err()
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return redisError(err)
}
