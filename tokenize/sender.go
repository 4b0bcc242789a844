package tokenize

import (
	"bytes"
	"slices"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/store"
)

// This file finds a message's traits: whether the rest of it agrees with its From
// address. Honest bulk mail names the site that it comes from and links to it,
// while spam names one site and comes from another.

// A sender is what a message says of where it is from.
type sender struct {
	site, name      []byte // of From, in lower case; the site is empty if it is unknown or forged
	ownID           bool   // the Message-ID is of that site
	links, ownLinks int    // that are shown, and those of them that lead to the site
}

func (s *sender) reset() { *s = sender{site: s.site[:0], name: s.name[:0]} }

func (t *Tokenizer) readSender(h *mail.Header) {
	s := &t.sender
	name, address := mail.SplitAddress(h.Get("from"))
	s.site = mail.AppendLower(s.site, siteOf(address[:min(len(address), maxValue)]))
	s.name = mail.AppendLower(s.name, t.decode(name))
	_, id := mail.SplitAddress(h.Get("message-id"))
	s.ownID = bytes.EqualFold(siteOf(id), s.site)

	r := &t.reading
	r.Automatic = h.IsAutomatic()
	// Spam likes to give the reader's own address as its sender.
	_, to := mail.SplitAddress(h.Get("to"))
	if len(address) > 0 && (r.Automatic || !bytes.EqualFold(address, to)) {
		r.Sender, r.Parent = store.Hash(address), store.Hash(h.Parent())
	}
}

// countLink takes note of a link that is shown.
func (s *sender) countLink(target []byte) {
	if host, _ := cutHost(target); host != nil {
		s.links++
		if bytes.EqualFold(siteOf(host), s.site) {
			s.ownLinks++
		}
	}
}

// failsDMARC reports whether a field says that From is forged. Anyone can write
// that it passed, so that means nothing; but no forger says that it failed.
func failsDMARC(f mail.Field) bool {
	if !f.Is("authentication-results") {
		return false
	}
	for rest := f.Value; ; {
		before, after, found := bytes.Cut(rest, []byte("="))
		before = bytes.TrimSpace(before)
		method := before[bytes.LastIndexAny(before, "; \t\n)")+1:]
		if !found || bytes.EqualFold(method, []byte("dmarc")) && mail.HasPrefixFold(bytes.TrimSpace(after), "fail") {
			return found
		}
		rest = after
	}
}

// siteOf returns the last two labels of a host or an address, or three as in
// example.co.uk.
func siteOf(host []byte) []byte {
	host = host[bytes.LastIndexByte(host, '@')+1:]
	top := bytes.LastIndexByte(host, '.')
	start := bytes.LastIndexByte(host[:max(0, top)], '.')
	if start > 0 && len(host)-top == len(".uk") && top-start <= len(".com") {
		start = bytes.LastIndexByte(host[:start], '.')
	}
	return host[start+1:]
}

// addTraits adds the traits, given the features of the text that is shown.
func (t *Tokenizer) addTraits(text []Feature) {
	s := &t.sender
	if len(s.site) == 0 {
		return
	}
	label, _, _ := bytes.Cut(s.site, []byte("."))
	t.addTrait("sender's site: ", s.site)
	t.addTrait("message ID of the sender's site: ", yesOrNo(s.ownID))
	t.addTrait("text names the sender's site: ", yesOrNo(slices.Contains(text, feature(hash(label), wordKey, Body))))
	switch {
	case s.links == 0:
	case s.ownLinks == 0:
		t.addTrait("links to the sender's site: ", []byte("none"))
	case 2*s.ownLinks <= s.links:
		t.addTrait("links to the sender's site: ", []byte("some"))
	default:
		t.addTrait("links to the sender's site: ", []byte("most"))
	}
	if len(s.name) > 0 { // this tells the most, so it counts twice
		alike := yesOrNo(t.alike(s.name, label))
		t.addTrait("sender's name is like the site: ", alike)
		t.addTrait("sender's site is like the name: ", alike)
	}
}

func (t *Tokenizer) addTrait(label string, value []byte) {
	t.add(Header, factKey, join(hash([]byte(label)), hash(value)), label, value)
}

// alike reports whether a lower-case name spells a site's label, or has a word
// that is part of it.
func (t *Tokenizer) alike(name, label []byte) bool {
	const minWord = 3
	t.spare = appendAlphanumeric(t.spare[:0], label)
	t.folded = t.folded[:0]
	for word := range bytes.FieldsSeq(name) {
		start := len(t.folded)
		t.folded = appendAlphanumeric(t.folded, word)
		if len(t.folded)-start >= minWord && bytes.Contains(t.spare, t.folded[start:]) {
			return true
		}
	}
	return bytes.Contains(t.folded, t.spare)
}

func appendAlphanumeric(dst, lower []byte) []byte {
	for _, c := range lower {
		if c-'a' < 26 || c-'0' < 10 {
			dst = append(dst, c)
		}
	}
	return dst
}

func yesOrNo(yes bool) []byte {
	if yes {
		return []byte("yes")
	}
	return []byte("no")
}
