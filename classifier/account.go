package classifier

import (
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// This file has what a mail account teaches besides sure labels. Package corpus
// decides which of them a message calls for.

// Presume adds a message whose label is only that of the folder it lies in. If
// that is Spam, it is not learned while its sender is vouched for.
func (b *Batch) Presume(label string, message Document) error { return b.add(label, message, true) }

// Withdraw takes the message that has an identity back out, if its label was only presumed.
func (b *Batch) Withdraw(id tokenize.Identity) { b.withdrawn = append(b.withdrawn, id) }

// Vouch vouches for the sender of a message that was called spam, and that the user
// seems to have rescued. It counts for less than a correction.
func (b *Batch) Vouch(message Document) error {
	w := b.reader.borrow()
	defer b.reader.giveBack(w)
	reading, err := w.tokenizer.Read(message)
	if err == nil && reading.Sender != 0 {
		b.spared = append(b.spared, reading.Sender)
	}
	return err
}

// AddList adds the address of a mailing list, which writing to does not vouch for.
func (b *Batch) AddList(address string) { b.lists = append(b.lists, store.Hash([]byte(address))) }

// A sentMessage is the hashes that a message of the user's own teaches.
type sentMessage struct {
	document store.Subject
	id, from store.Feature
	to       []store.Feature
}

// AddSent adds a message that the user sent. It is no document of any class, but
// vouches for its recipients, unless a program wrote it. Only hashes are kept.
func (b *Batch) AddSent(message Document) error {
	id, err := b.reader.identity(message)
	if err != nil {
		return err
	}
	var in mail.Input
	var h mail.Header
	in.Reset(message.Data, message.Large)
	start, _ := in.Peek()
	h.Parse(start)
	_, from := mail.SplitAddress(h.Get("from"))
	sent := sentMessage{document: store.AboutDocument(id)}
	if h.Get("resent-from") != nil { // someone else wrote it
		b.sent = append(b.sent, sent)
		return in.Err()
	}
	sent.from = store.Hash(from)
	if !h.IsAutomatic() {
		sent.id = store.Hash(mail.LastID(h.Get("message-id")))
		for address := range h.Recipients() {
			sent.to = append(sent.to, store.Hash(address))
		}
	}
	b.sent = append(b.sent, sent)
	return in.Err()
}

// noteAccount notes what a batch says of senders, and returns those that it may have
// vouched for. A sent message counts once, so that a later act outranks it.
func (l *learner) noteAccount(b *Batch) (vouched []store.Feature) {
	noteAll := func(about func(store.Feature) store.Subject, add, remove store.Facts, hashes ...store.Feature) {
		for _, hash := range hashes {
			if hash != 0 {
				l.note(about(hash), add, remove)
			}
		}
	}
	noteAll(store.AboutAddress, store.List, 0, b.lists...)
	noteAll(store.AboutAddress, store.Spared, 0, b.spared...)
	for _, sent := range b.sent {
		if l.own.Facts(sent.document) == 0 {
			l.note(sent.document, store.Sent, 0)
			noteAll(store.AboutMessageID, store.Sent, 0, sent.id)
			noteAll(store.AboutAddress, store.Own, 0, sent.from)
			noteAll(store.AboutAddress, store.WrittenTo, store.Junked, sent.to...)
			vouched = append(vouched, sent.to...)
		}
	}
	return append(vouched, b.spared...)
}
