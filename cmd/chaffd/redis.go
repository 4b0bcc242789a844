package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/redis/go-redis/v9"

	"github.com/chaff/chaff/cmd/chaffd/internal/cluster"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
)

// join keeps the models of a core that is not yet serving in step with other
// hosts, and sends what it learns to them all.
func join(url string, core *server.Core) (*cluster.Node, error) {
	redis.SetLogger(redisLog{core.Log})
	node, err := cluster.Start(cluster.Config{URL: url, Store: core.Store, Log: core.Log})
	if err != nil {
		return nil, err
	}
	node.Register(core.Metrics.Registry)
	if core.Learner != nil {
		core.Learner = node
	}
	return node, nil
}

// A redisLog takes go-redis's lines, which repeat with every attempt to connect.
type redisLog struct{ log *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, "redis", "says", fmt.Sprintf(format, args...))
}
