package classifier

import "github.com/chaff/chaff/internal/store"

// A model notes what its user has done about a sender: written to them, rescued
// their mail, or junked it. The latest act decides the trust in the sender, which
// lowers the prior odds of spam.

// A trust is the reason to trust a sender.
type trust uint8

const (
	stranger trust = iota
	writtenTo
	spared
	rescued // from here on, the message is never spam
	answering
)

func (s trust) String() string {
	return [...]string{
		writtenTo: "you have written to its sender",
		spared:    "you have kept its sender's mail that was called spam",
		rescued:   "you have rescued its sender's mail",
		answering: "it answers a message of yours",
	}[s]
}

// vouching are the facts that make a sender trusted.
const vouching = store.WrittenTo | store.Spared | store.Rescued

// facts returns what the model, or else its base, has noted about a subject.
func (c *counts) facts(about store.Subject) store.Facts {
	facts := c.own.Facts(about)
	if facts == 0 && c.base != nil {
		return c.base.Facts(about)
	}
	return facts
}

func (c *counts) trustIn(reading *store.Reading) trust {
	if reading.Sender == 0 {
		return stranger
	}
	facts := c.facts(store.AboutAddress(reading.Sender))
	// A list passes on anyone's mail, and shows the user's Message-IDs to all.
	personal := facts&(store.WrittenTo|store.List) == store.WrittenTo && !reading.Automatic
	switch {
	case facts&(store.Junked|store.Own) != 0:
		return stranger
	case personal && reading.Parent != 0 && c.facts(store.AboutMessageID(reading.Parent))&store.Sent != 0:
		return answering
	case facts&store.Rescued != 0:
		return rescued
	case facts&store.Spared != 0:
		return spared
	case personal:
		return writtenTo
	}
	return stranger
}

// credit returns what trust takes off the log odds of spam.
func (c *counts) credit(s trust) float64 {
	switch {
	case s >= rescued:
		return 2 * c.Method.SenderCredit
	case s > stranger:
		return c.Method.SenderCredit
	}
	return 0
}

func (l *learner) note(about store.Subject, add, remove store.Facts) {
	l.model.Alter(func() { l.own.Note(about, add, remove) })
}

// vouch trusts the sender of a packed reading, and returns that
// sender, or 0.
func (l *learner) vouch(packed []byte, fact store.Facts) store.Feature {
	sender := l.load(packed).Sender
	if sender != 0 {
		l.note(store.AboutAddress(sender), fact, store.Junked)
	}
	return sender
}

// junk ends the trust in a sender whose mail the user has called spam.
func (l *learner) junk(packed []byte) {
	if sender := store.AboutAddress(l.load(packed).Sender); l.facts(sender)&vouching != 0 {
		l.note(sender, store.Junked, 0)
	}
}

// retract undoes what a document that is being taken out said of its sender.
func (l *learner) retract(r *store.Record) {
	sender := store.AboutAddress(l.load(r.Packed).Sender)
	switch isSpam := l.own.Class(r).Name == Spam; {
	case isSpam && !r.Presumed:
		l.note(sender, 0, store.Junked)
	case !isSpam && r.Presumed:
		l.note(sender, 0, store.Spared)
	case !isSpam && r.Corrections > 0:
		l.note(sender, 0, store.Rescued)
	}
}

// isOutweighed reports whether a document is only presumed to be spam, and its
// sender is trusted.
func (l *learner) isOutweighed(r *store.Record, label string, packed []byte) bool {
	return r.Presumed && label == Spam && l.trustIn(l.load(packed)) != stranger
}

// withdrawOutweighed removes all but one of such documents from some senders, and counts them.
func (l *learner) withdrawOutweighed(e *edit, except store.Identity, senders ...store.Feature) (n int) {
	if len(senders) == 0 {
		return 0
	}
	for _, r := range l.own.PresumedFrom(senders) {
		if e.removed[r.Identity] == nil && r.Identity != except && l.isOutweighed(r, l.own.Class(r).Name, r.Packed) {
			e.remove(r)
			n++
		}
	}
	return n
}

func (l *learner) hasNotes() bool {
	return l.own.Extent.Notes > 0 || l.base != nil && l.base.Extent.Notes > 0
}
