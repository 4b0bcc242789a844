// Package store owns a model's bytes: its counts and its documents, in memory
// and in a file. It knows no formula and makes no system call.
//
// # The file, format 2
//
// A file is a sequence of msgpack values: one map, the image, and then a log of
// records, one for each update since. Written bytes never change. Checksums are
// XXH64 with seed 0.
//
// The image has twelve keys, and every format starts with the first two:
//
//	format              "chaff"
//	version             2
//	settings            the Settings, and the Method's constants
//	summary             the Summary
//	stamp               the Status
//	exported            true if there are counts but no documents
//	layout              the sizes and shapes of the sections
//	checksum            of all the bytes before this key
//	table               a bin 32, as are the rest
//	table_checksums     for each 256 bytes, the low 32 bits of their checksum
//	documents
//	document_checksums
//
// header.go names the keys of the inner maps, in their order. A key that is
// absent has its zero value, so the format grows by adding keys; one that is
// not known is an error. Inside sections, numbers are little-endian.
//
// # The table
//
// Column c counts for class c. With the default method and K > 2 classes,
// column K+c counts against it. The table is the sum, over all documents, of
// each weight added to each feature that Reading.Counted gives for its zone,
// less some counts if the summary says that it is pruned.
//
// A feature has 40 bits, and its top bucket_bits choose its bucket. The section
// starts with 2^bucket_bits+1 indexes of 32 bits: bucket b has the entries from
// index b up to index b+1. The entries follow, ascending within each bucket. An
// entry has 64 bits: the low 32 bits of feature<<column_bits|column, and below
// them the count.
//
// # The documents
//
// The section starts with eight bytes for each document, in order of identity:
// the identity's first four bytes, and the 32-bit offset of the end of its
// record. The records follow. Then come the senders: for each record whose label is
// presumed, the top 32 bits of its sender's Hash and 32 of its index. Then come the
// notes, ascending, of 64 bits each, which note.go describes; and last the tombstones: in ascending order, 32 bits of the
// checksum of the identity and label of each document that the size cap has
// dropped. A record is:
//
//  1. the 16-byte identity;
//  2. varints: class; corrections × 2, plus 1 if it was missed and 64 if its label
//     is presumed; the version of the reading that found its features; sequence number;
//  3. for the body and then the header, a varint number of weights, each a
//     varint column and a varint count;
//  4. its packed Reading.
//
// A packed Reading is two lists of features, for the body and the header; a byte
// of flags; the body's opening and then its doubtful features, each as lists of
// Stretch features and an empty list; and three lists that reading 2 added: the
// header's traits or a text's grams, the sender's Hash, and the Hash of the Message-ID that it
// answers. Whatever is absent from its end is empty, so it grows by adding lists.
//
// A list is in the code of Elias and Fano, at little over four
// bytes a feature: a varint number n and, unless that is 0, a bitmap of n+128
// bits padded to a byte, then n words of 32 bits. Features are in order of their
// top seven bits, g. The i-th sets bit g+i of the bitmap, and word i has its next
// 32 bits. Its lowest bit is its zone.
//
// # The log
//
// A record is a msgpack array of three, always with these widths:
//
//	93  ce <check: 4>  cf <checksum of payload: 8>  c6 <size: 4> <payload>
//
// The check is the low 32 bits of the checksum of the 14 bytes after it, and
// tells a damaged size from a record that was cut short. The payload is a map of
// a Status, under "stamp", and changes. A change is a map of the removed and the added document,
// each a bin or nil; a note or 0; and the extent afterwards.
//
// A record whose checksum is 0 is a checkpoint, and any other has at least 1. Its
// payload is an image that stands for all the log before it. That has the summary
// and the Status as they are now; a table of what has been added to the counts, or
// taken from them, since the file's own image; and the documents and notes that
// have changed. A removed document has no Reading, and a removed note no facts.
//
// migrate.go says how format 1 differs.
package store

import "errors"

// Version is that of the format that is written.
const Version = 2

// Limits of the format.
const (
	MaxClasses   = 1000
	MaxLabelSize = 200 // bytes
)

// The ways in which a model can be unusable.
var (
	ErrNotModel = errors.New("not a chaff model")
	ErrNewer    = errors.New("the model is in a newer format")
	ErrDamaged  = errors.New("the model is damaged")
	ErrReadOnly = errors.New("the model cannot learn")
)
