package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"

	gomilter "github.com/d--j/go-milter"
	"golang.org/x/sync/errgroup"

	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/cluster"
	"github.com/chaff/chaff/cmd/chaffd/internal/httpapi"
	"github.com/chaff/chaff/cmd/chaffd/internal/milter"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/chaffd/internal/spamd"
	"github.com/chaff/chaff/cmd/internal/program"
)

// serve runs the server until ctx is done, and then drains it.
func serve(ctx context.Context, o *options, stderr io.Writer) error {
	path, named, err := program.ModelPath(o.model)
	if err != nil {
		return err
	}
	store, err := server.OpenStore(server.StoreConfig{
		Model: path, MayBeEmpty: !named || o.allowLearn || o.redis != "",
		Users: o.users, MaxOpen: o.maxOpen, MaxUsersSize: o.maxUsersSize << 20,
	})
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }() // every change was saved when it was made
	if o.detach {
		return cluster.Detach(store)
	}

	lines := newLogWriter(stderr)
	defer lines.close()
	log := slog.New(slog.NewTextHandler(lines, &slog.HandlerOptions{Level: o.logLevel}))
	gomilter.LogWarning = func(format string, args ...any) {
		log.Warn("closed", "protocol", "milter", "error", fmt.Sprintf(format, args...))
	}

	config := server.Config{Store: store, Log: log, MaxSize: o.maxSize << 20, MaxTemp: o.maxTemp << 20, MaxConnections: o.maxConnections, Timeout: o.timeout}
	if o.allowLearn {
		config.Learner = store
	}
	if o.trial {
		config.Mode = spam.Trial
	}
	core := server.New(config)
	lines.register(core.Metrics.Registry)
	if err := core.Health(); err != nil {
		return err
	}
	if o.redis != "" {
		node, err := join(o.redis, core)
		if err != nil {
			return err
		}
		defer func() { _ = node.Close() }() // after the drain, whose changes it applies
	}
	log.Info("starting", "version", program.Version(), "model", path, "learning", o.allowLearn)
	return run(ctx, o, core)
}

// run listens on every address before it serves any.
func run(ctx context.Context, o *options, core *server.Core) error {
	services := []struct {
		protocol, address string
		server.FrontEnd
		listener net.Listener
	}{
		{protocol: "spamd", address: o.spamd, FrontEnd: spamd.New(core)},
		{protocol: "milter", address: o.milter, FrontEnd: milter.New(core, o.rejectAt)},
		{protocol: "http", address: o.http, FrontEnd: httpapi.New(core, o.token)},
	}
	for i, s := range services {
		if s.address == "" {
			continue
		}
		listener, err := server.Listen(s.address, o.socketMode)
		if err != nil {
			return fmt.Errorf("--%s: %w", s.protocol, err)
		}
		defer func() { _ = listener.Close() }() // in case another address fails
		services[i].listener = listener
	}

	group, ctx := errgroup.WithContext(ctx)
	for _, s := range services {
		if s.listener == nil {
			continue
		}
		address := s.listener.Addr()
		core.Log.Info("listening", "protocol", s.protocol, "address", address.String())
		if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
			core.Log.Warn("other hosts can connect, without encryption: let a firewall admit only your own", "protocol", s.protocol)
		}
		group.Go(func() error { return s.Serve(s.listener) })
		group.Go(func() error {
			<-ctx.Done()
			drain, cancel := context.WithTimeout(context.Background(), o.timeout)
			defer cancel()
			if err := s.Shutdown(drain); err != nil {
				core.Log.Warn("stopping with connections still open", "protocol", s.protocol, "error", err)
			}
			return nil
		})
	}
	defer core.Log.Info("stopped")
	return group.Wait()
}
