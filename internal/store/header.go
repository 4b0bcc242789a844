package store

import "github.com/cespare/xxhash/v2"

// imageKeys is the number of keys in an image. The first release looks at the
// version only in a map of this size.
const imageKeys = 12

// A header is the part of a file before its sections.
type header struct {
	format  string
	version int
	Head
	status                Status
	image                 // without its data
	tableSize, ledgerSize int
}

// signature passes what every version of the format starts with.
func (h *header) signature(c *codec) {
	c.open(imageKeys)
	c.string("format", &h.format)
	natural(c, "version", &h.version)
}

// contents passes the rest of the header, and its checksum.
func (h *header) contents(c *codec) {
	c.nested("settings", func(c *codec) {
		h.Settings.pass(c)
		c.nested("constants", h.Method.pass)
	})
	c.nested("summary", h.pass)
	c.nested("stamp", h.status.pass)
	c.bool("exported", &h.Exported)
	c.nested("layout", func(c *codec) {
		natural(c, "table_size", &h.tableSize)
		natural(c, "bucket_bits", &h.table.bucketBits)
		natural(c, "column_bits", &h.table.columnBits)
		natural(c, "documents_size", &h.ledgerSize)
		natural(c, "documents", &h.ledger.records)
		natural(c, "senders", &h.ledger.senders)
		natural(c, "notes", &h.ledger.notes)
		natural(c, "tombstones", &h.ledger.tombstones)
	})
	want := xxhash.Sum64(c.passed())
	var sum uint64
	if c.enc != nil {
		sum = want
	}
	c.uint("checksum", &sum)
	c.require(sum == want)
}

func (s *Settings) pass(c *codec) {
	c.string("kind", &s.Kind)
	c.string("method", &s.Method)
	c.string("language", &s.Language)
	c.float("smoothing", &s.Smoothing)
	c.float("spam_cutoff", &s.SpamCutoff)
	c.float("ham_cutoff", &s.HamCutoff)
	c.float("min_probability", &s.MinProbability)
	natural(c, "max_size", &s.MaxSize)
	c.string("text_columns", &s.TextColumns)
}

func (m *Method) pass(c *codec) {
	c.float("unit", &m.Unit)
	c.float("smoothing", &m.Smoothing)
	c.nested("body", m.Zones[Body].pass)
	c.nested("header", m.Zones[Header].pass)
	c.nested("length", func(c *codec) {
		c.float("unknown", &m.Unknown)
		c.float("other", &m.Other)
		c.float("slack", &m.Slack)
	})
	c.float("share", &m.Share)
	c.float("uneven", &m.Uneven)
	c.float("header_weight", &m.HeaderWeight)
	c.float("header_bound", &m.HeaderBound)
	c.float("trait_weight", &m.TraitWeight)
	c.float("view_margin", &m.ViewMargin)
	c.float("sender_credit", &m.SenderCredit)
	c.nested("learning", func(c *codec) {
		c.float("noise", &m.Noise)
		c.float("joint", &m.Joint)
		c.float("growth", &m.Growth)
		c.float("length", &m.Length)
		c.float("margin", &m.Margin)
		c.float("decay", &m.Decay)
		natural(c, "rivals", &m.Rivals)
		c.bool("balanced", &m.Balanced)
		c.float("sharpness", &m.Sharpness)
		c.float("outliers", &m.Outliers)
		c.bool("shifts", &m.Shifts)
	})
}

func (z *ZoneMethod) pass(c *codec) {
	c.float("gain", &z.Gain)
	c.float("offset", &z.Offset)
	c.float("smoothing", &z.Smoothing)
}

func (s *Summary) pass(c *codec) {
	list(c, "classes", (*[]Class)(&s.Classes), MaxClasses, (*Class).pass)
	list(c, "body_columns", &s.Columns[Body], MaxColumns, (*Column).pass)
	list(c, "header_columns", &s.Columns[Header], MaxColumns, (*Column).pass)
	c.nested("extent", s.Extent.pass)
	natural(c, "reading", &s.Reading)
	natural(c, "records_size", &s.RecordsSize)
	c.uint("sequence", &s.Sequence)
	c.uint("refitted", &s.Refitted)
	natural(c, "pending", &s.Pending)
	natural(c, "dropped", &s.Dropped)
	c.uint("fair_from", &s.FairFrom)
	c.bool("pruned", &s.Pruned)
	c.float("sharpness", &s.Sharpness)
	c.float("shift", &s.Shift)
	c.float("caution", &s.Caution)
}

func (k *Class) pass(c *codec) {
	c.string("name", &k.Name)
	natural(c, "documents", &k.Documents)
	natural(c, "at_refit", &k.AtRefit)
	natural(c, "corrected", &k.Corrected)
	natural(c, "missed", &k.Missed)
}

func (k *Column) pass(c *codec) {
	natural(c, "total", &k.Total)
	natural(c, "weight", &k.Weight)
}

func (e *Extent) pass(c *codec) {
	natural(c, "body", &e.Vocabulary[Body])
	natural(c, "header", &e.Vocabulary[Header])
	natural(c, "cells", &e.Cells)
	natural(c, "notes", &e.Notes)
}

func (s *Status) pass(c *codec) {
	natural(c, "time", &s.Time)
	c.string("stream", &s.Position.Stream)
	c.uint("position", &s.Position.Sequence)
}
