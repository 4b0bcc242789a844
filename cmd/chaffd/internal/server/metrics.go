package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics counts what the server does.
type Metrics struct {
	Registry *prometheus.Registry

	verdicts, changes, failures *prometheus.CounterVec
	connections                 *prometheus.GaugeVec
	seconds                     prometheus.Histogram
}

func newMetrics(store *Store) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "chaff_open_models", Help: "Personal models that are open."},
		func() float64 { return float64(store.openCount()) })
	return &Metrics{
		Registry:    registry,
		verdicts:    counter("chaff_verdicts_total", "Documents classified.", "protocol", "verdict"),
		changes:     counter("chaff_changes_total", "Documents given to learn or forget.", "outcome"),
		failures:    counter("chaff_failures_total", "Requests that failed or were refused.", "protocol"),
		connections: add.NewGaugeVec(prometheus.GaugeOpts{Name: "chaff_connections", Help: "Open connections."}, []string{"protocol"}),
		seconds: add.NewHistogram(prometheus.HistogramOpts{
			Name: "chaff_classify_seconds", Help: "Time to classify a document that has been received.",
			Buckets: prometheus.ExponentialBuckets(25e-6, 4, 9),
		}),
	}
}
