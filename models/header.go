package models

import (
	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/stored"
	"github.com/chaff/chaff/tokenize"
)

// formatVersion is the version of the format that is written.
const formatVersion = 1

// A header is the part of a file before its sections.
type header struct {
	version               int
	image                 stored.Image // without its data
	tableSize, ledgerSize int
	stamp                 stamp
}

// A stamp says when an image or a log record was written.
type stamp struct {
	time     int64 // of the latest learning, in Unix seconds; 0 if unknown
	position Position
}

// signature passes what every version of the format starts with.
func (h *header) signature(c *codec) {
	c.fields(12)
	c.key("format").key("chaff")
	natural(c.key("version"), &h.version)
}

// contents passes the rest of the header, and its checksum.
func (h *header) contents(c *codec) {
	passSettings(c.key("settings"), &h.image.Settings)
	passSummary(c.key("summary"), &h.image.Summary)
	h.stamp.pass(c.key("stamp"))
	c.key("exported").bool(&h.image.Exported)

	c.key("layout").fields(5)
	natural(c.key("table_size"), &h.tableSize)
	natural(c.key("bucket_bits"), &h.image.Table.BucketBits)
	natural(c.key("column_bits"), &h.image.Table.ColumnBits)
	natural(c.key("documents_size"), &h.ledgerSize)
	natural(c.key("documents"), &h.image.Ledger.Records)

	want := xxhash.Sum64(c.passed())
	sum := want
	c.key("checksum").uint(&sum)
	c.require(sum == want)
}

func passSettings(c *codec, s *stored.Settings) {
	c.fields(8)
	c.key("kind").string((*string)(&s.Kind))
	c.key("method").string(&s.Method)
	c.key("language").string(&s.Language)
	c.key("smoothing").float(&s.Smoothing)
	c.key("spam_cutoff").float(&s.SpamCutoff)
	c.key("ham_cutoff").float(&s.HamCutoff)
	c.key("min_probability").float(&s.MinProbability)
	natural(c.key("max_size"), &s.MaxSize)
}

func passSummary(c *codec, s *stored.Summary) {
	c.fields(10)
	c.key("classes").list(len(s.Classes), classifier.MaxClasses, func(n int) { s.Classes = make([]stored.Class, n) }, func(i int) {
		c.fields(5)
		c.key("name").string(&s.Classes[i].Name)
		natural(c.key("documents"), &s.Classes[i].Documents)
		natural(c.key("at_refit"), &s.Classes[i].AtRefit)
		natural(c.key("corrected"), &s.Classes[i].Corrected)
		natural(c.key("missed"), &s.Classes[i].Missed)
	})
	for zone, name := range [...]string{tokenize.Body: "body_columns", tokenize.Header: "header_columns"} {
		columns := &s.Columns[zone]
		c.key(name).list(len(*columns), counts.MaxColumns, func(n int) { *columns = make([]stored.Column, n) }, func(i int) {
			c.fields(2)
			natural(c.key("total"), &(*columns)[i].Total)
			natural(c.key("weight"), &(*columns)[i].Weight)
		})
	}
	passExtent(c.key("extent"), &s.Extent)
	natural(c.key("records_size"), &s.LedgerSize)
	c.key("sequence").uint(&s.Sequence)
	c.key("refitted").uint(&s.Refitted)
	natural(c.key("dropped"), &s.Dropped)
	c.key("sharpness").float(&s.Sharpness)
	c.key("shift").float(&s.Shift)
}

func passExtent(c *codec, e *stored.Extent) {
	c.fields(3)
	natural(c.key("body"), &e.Vocabulary[tokenize.Body])
	natural(c.key("header"), &e.Vocabulary[tokenize.Header])
	natural(c.key("cells"), &e.Cells)
}

func (s *stamp) pass(c *codec) {
	c.fields(3)
	natural(c.key("time"), &s.time)
	c.key("stream").string(&s.position.Stream)
	c.key("position").uint(&s.position.Sequence)
}
