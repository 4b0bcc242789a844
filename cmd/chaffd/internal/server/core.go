// Package server is the core that chaffd's front ends share: the models, the
// one way to change them, the limits, and the logs and metrics.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/internal/program"
)

// The default limits.
const (
	DefaultMaxSize        = 64 << 20
	DefaultMaxTemp        = 1 << 30
	DefaultMaxConnections = 2048
	DefaultTimeout        = 30 * time.Second
)

// Config sets up a Core. A limit of zero means the default.
type Config struct {
	Store   *Store
	Learner Learner // nil turns learning off
	Mode    spam.Mode
	Log     *slog.Logger

	MaxSize        int64         // of a message, in bytes
	MaxTemp        int64         // of all messages in temporary files, in bytes
	MaxConnections int           // to each listener
	Timeout        time.Duration // for each of receiving a request, learning, and sending the reply
}

// A Core does what front ends ask. It is safe for concurrent use.
type Core struct {
	Config
	Metrics *Metrics

	room     *room
	messages sync.Pool
	reading  lanes
	copies   lanes // for front ends
	digests  slots // for the large ones of changes that wait
	changes  queue
}

// New returns a Core.
func New(config Config) *Core {
	config.MaxSize = cmp.Or(config.MaxSize, DefaultMaxSize)
	config.MaxTemp = cmp.Or(config.MaxTemp, DefaultMaxTemp)
	config.MaxConnections = cmp.Or(config.MaxConnections, DefaultMaxConnections)
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &Core{
		Config: config, Metrics: newMetrics(config.Store),
		room: newRoom(config.MaxTemp), reading: readingLanes(), copies: copyLanes(), digests: make(slots, maxLargeDigests),
		changes: queue{lines: map[string][]*job{}},
	}
}

// Copying calls use when there is memory for what a front end makes from size
// bytes of a message, and keeps while it waits.
func (c *Core) Copying(size int64, use func() error) error {
	defer c.copies.enter(size).release()
	return use()
}

// A Request says who is asking.
type Request struct {
	Protocol string
	User     string // as the client gave it; empty for the shared model
	QueueID  string // the mail server's name for the message, if it gave one
}

// Judge classifies a document. It fills in explanation, unless that is nil.
func (c *Core) Judge(r Request, doc classifier.Document, explanation *classifier.Explanation, priors ...classifier.Prior) (j spam.Judgement, err error) {
	start := time.Now()
	var result classifier.Result
	err = c.read(r, doc, func(m *classifier.Model) error {
		if explanation == nil {
			result, err = m.Classify(doc, priors...)
		} else {
			*explanation, err = m.Explain(doc, priors...)
			result = explanation.Result
		}
		return blameRequest(m, priors, err)
	})
	if err != nil {
		return j, err
	}
	j = spam.JudgementOf(result)
	took := time.Since(start)
	c.Metrics.verdicts.WithLabelValues(r.Protocol, j.Verdict).Inc()
	c.Metrics.seconds.Observe(took.Seconds())
	c.log(slog.LevelInfo, "classified", r, slog.String("verdict", j.Verdict), slog.Float64("score", j.Points), slog.Duration("took", took))
	return j, nil
}

// ReadsMail reports whether the models are for mail.
func (c *Core) ReadsMail() bool {
	info, err := c.Store.shared.Info()
	return err == nil && info.Settings.Kind == classifier.Mail
}

// ErrRequest is wrapped by errors that are the client's to mend.
var ErrRequest = errors.New("bad request")

// blameRequest marks err as the client's if the model refuses the priors
// whatever the document.
func blameRequest(m *classifier.Model, priors []classifier.Prior, err error) error {
	if err == nil || len(priors) == 0 {
		return err
	}
	if _, refused := m.Classify(classifier.Document{}, priors...); refused != nil && !errors.Is(refused, classifier.ErrDamaged) {
		return fmt.Errorf("%w: %w", ErrRequest, refused)
	}
	return err
}

// read calls use with the model that judges for r, when it is doc's turn.
func (c *Core) read(r Request, doc classifier.Document, use func(*classifier.Model) error) (err error) {
	defer c.reading.enter(Size(doc)).release()
	defer program.Recover(&err)
	return c.Store.View(r.User, use)
}

// Health returns an error if the shared model cannot be used.
func (c *Core) Health() error {
	doc := classifier.Document{Data: []byte("Subject: health\n\nhealth\n")}
	return c.read(Request{}, doc, func(m *classifier.Model) error {
		_, err := m.Classify(doc)
		return err
	})
}

// Failed logs and counts a request that got no result. The error must hold no
// text of the message.
func (c *Core) Failed(r Request, err error) {
	c.Metrics.failures.WithLabelValues(r.Protocol).Inc()
	c.log(slog.LevelWarn, "failed", r, slog.String("error", err.Error()))
}

// log hands a record to the handler directly, which spares the look-up of the
// caller that a Logger makes.
func (c *Core) log(level slog.Level, event string, r Request, attrs ...slog.Attr) {
	handler := c.Log.Handler()
	if !handler.Enabled(context.Background(), level) {
		return
	}
	const maxName = 256
	record := slog.NewRecord(time.Now(), level, event, 0)
	record.AddAttrs(slog.String("protocol", r.Protocol))
	if r.User != "" {
		record.AddAttrs(slog.String("user", r.User[:min(len(r.User), maxName)]))
	}
	if r.QueueID != "" {
		record.AddAttrs(slog.String("queue_id", r.QueueID[:min(len(r.QueueID), maxName)]))
	}
	record.AddAttrs(attrs...)
	_ = handler.Handle(context.Background(), record) // a log that fails must not stop the mail
}
