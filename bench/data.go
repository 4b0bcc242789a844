package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mail"
)

const (
	ham  = classifier.Ham
	spam = classifier.Spam
)

// load reads a labelled corpus.
func load(path string) []corpus.Document { return readCorpus(path, corpus.Options{Labelled: true}) }

// unlabelled reads the messages in some folders of the corpora.
func unlabelled(folders ...string) (docs []corpus.Document) {
	for _, folder := range folders {
		docs = append(docs, readCorpus(folder, corpus.Options{})...)
	}
	return docs
}

func readCorpus(path string, opts corpus.Options) (docs []corpus.Document) {
	for doc, err := range corpus.Read([]corpus.Source{{Path: public(path)}}, opts) {
		docs = append(docs, must(doc, err))
	}
	return docs
}

func only(label string, docs []corpus.Document) []corpus.Document {
	return slices.DeleteFunc(slices.Clone(docs), func(d corpus.Document) bool { return d.Label != label })
}

// within returns the documents whose path has some text in it.
func within(folder string, docs []corpus.Document) []corpus.Document {
	return slices.DeleteFunc(slices.Clone(docs), func(d corpus.Document) bool { return !strings.Contains(d.Source, folder) })
}

func shuffled(docs []corpus.Document, seed uint64) []corpus.Document {
	docs = slices.Clone(docs)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(docs), func(i, j int) { docs[i], docs[j] = docs[j], docs[i] })
	return docs
}

// altered returns docs with change applied to those that have the label, or to
// all if it is empty.
func altered(docs []corpus.Document, label string, change func(i int, d *corpus.Document)) []corpus.Document {
	docs = slices.Clone(docs)
	n := 0
	for i := range docs {
		if label == "" || docs[i].Label == label {
			change(n, &docs[i])
			n++
		}
	}
	return docs
}

// withoutEnvelope returns a message without a mailbox's "From " line.
func withoutEnvelope(message []byte) []byte {
	if bytes.HasPrefix(message, []byte("From ")) {
		_, message, _ = bytes.Cut(message, []byte("\n"))
	}
	return message
}

// mboxOf returns the messages as an mbox.
func mboxOf(docs []corpus.Document) (mbox []byte) {
	for _, d := range docs {
		message := bytes.ReplaceAll(withoutEnvelope(d.Data), []byte("\nFrom "), []byte("\n>From "))
		mbox = fmt.Appendf(mbox, "From bench@example.org Thu Jan  1 00:00:00 2026\n%s\n\n", bytes.TrimRight(message, "\n"))
	}
	return mbox
}

// newHost adds what a receiving site with relays and ARC would.
func newHost(i int, d *corpus.Document) {
	d.Data = fmt.Appendf(nil, `Received: from mx1.host.example (mx1.host.example [192.0.2.10]) by store.host.example with LMTP id %x; Tue, 3 Mar 2026 10:00:01 +0000
ARC-Seal: i=1; a=rsa-sha256; cv=none; d=host.example; s=arc
ARC-Authentication-Results: i=1; mx1.host.example; spf=pass; dkim=none
X-Host-Route: inbound edge7
Received: from relay.host.example (relay.host.example [192.0.2.11]) by mx1.host.example with ESMTPS id %x; Tue, 3 Mar 2026 10:00:00 +0000
%s`, 7919*i, 104729*i, withoutEnvelope(d.Data))
}

// padding returns the change that adds 500 words to a single-part message,
// drawn evenly from the vocabulary of some texts.
func padding(texts []corpus.Document) func(int, *corpus.Document) {
	var words []string
	for _, d := range texts {
		words = append(words, slices.DeleteFunc(strings.Fields(string(d.Data)), func(word string) bool {
			return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != ""
		})...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	return func(i int, d *corpus.Document) {
		var h mail.Header
		h.Parse(d.Data)
		if mail.HasPrefixFold(h.Get("content-type"), "multipart/") {
			return
		}
		random := rand.New(rand.NewPCG(uint64(i), 0))
		d.Data = slices.Clone(d.Data)
		const added, perLine = 500, 10
		for n := range added {
			separator := " "
			if n%perLine == 0 {
				separator = "\n"
			}
			d.Data = append(d.Data, separator+words[random.IntN(len(words))]...)
		}
	}
}
