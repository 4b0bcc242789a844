package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
)

// errURL gives no detail, since the parsers' errors quote the URL, and in a
// malformed one any part may be the password.
var errURL = errors.New("the Redis URL is malformed or has an unknown option: write redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], " +
	"rediss://… or unix://PATH, and percent-encode the password")

// errRedis is wrapped by every error of a call to Redis.
var errRedis = errors.New("cannot use Redis")

// redisError wraps an error of Redis's, and adds the way out if it knows one.
func redisError(err error) error {
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	switch {
	case err == nil:
		return nil
	case says("OOM command"):
		return fmt.Errorf("%w, which is full, so raise its maxmemory: %w", errRedis, err)
	case says("CROSSSLOT"), says("cluster mode"), says("CLUSTERDOWN"):
		return fmt.Errorf("%w, which is a Redis Cluster, so name a single server or Sentinel: %w", errRedis, err)
	}
	return fmt.Errorf("%w: %w", errRedis, err)
}

// A database is the cluster's keys in Redis.
type database struct {
	client *redis.Client
	name   string // of this node, in the lease that it takes
}

// connect returns a database without calling it. Commands are never retried
// out of sight, for a lost connection may mean that Redis has lost data.
func connect(address string) (*database, error) {
	const noRetries = -1
	u, err := url.Parse(address)
	if err != nil || u.Fragment != "" || u.Opaque != "" {
		return nil, errURL
	}
	if u.Query().Has("master_name") {
		o, err := redis.ParseFailoverURL(address)
		if err != nil || o.RouteByLatency || o.RouteRandomly || o.ReplicaOnly {
			return nil, errURL
		}
		o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled = noRetries, cmp.Or(o.DialerRetries, 1), true
		if o.TLSConfig != nil {
			o.TLSConfig.ServerName = "" // each server is checked against its own address, not the first Sentinel's
		}
		return &database{redis.NewFailoverClient(o), randomName()}, nil
	}
	o, err := redis.ParseURL(address)
	if err != nil {
		return nil, errURL
	}
	o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled = noRetries, cmp.Or(o.DialerRetries, 1), true
	return &database{redis.NewClient(o), randomName()}, nil
}
