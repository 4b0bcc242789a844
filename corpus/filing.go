package corpus

import (
	"cmp"
	"fmt"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/corpus/internal/account"
)

// A Filing is a message in a Server's inbox that is to be moved to the junk folder.
// The journal knows that before it is done, so the move is never taken for the user's.
type Filing struct {
	Stored
	From, Subject string // empty if an earlier move of it did not succeed
	Score         float64
	Copied        bool // the junk folder has it already
}

// Filter makes Learn also judge the unread mail that has come to the inbox of a Server
// since the last batch that did. The first such batch of an account judges nothing.
// It must be called before Read.
func (b *Batch) Filter() { b.filters = true }

// Filings returns the spam that Learn found, and any that is still waiting.
func (b *Batch) Filings() []Filing { return b.filings }

// awaitsVerdict reports whether a filter has yet to judge a message.
func (s *sighting) awaitsVerdict() bool {
	inInbox := s.stored != nil && s.Lies == account.Kept && s.stored.Folder == "INBOX"
	return s.survey.filters && s.survey.journal.Filtered && inInbox && s.Unread && !s.Considered && s.Side != account.Junked && !s.Moved
}

// countUnseen finds, by the gaps in its UIDs, how many messages have passed through the
// junk folder. Each may have been rescued, and nothing tells it from new mail in the inbox:
// a move keeps a message's date, the UIDs of two folders have no common order, and what has
// come to the trash may have come from the inbox.
func (v *survey) countUnseen(junk Listing) {
	if !v.filters {
		return
	}
	j := v.journal
	if j.JunkValidity == junk.Validity && j.JunkNext > 0 && junk.Next > j.JunkNext {
		v.unseen = int(junk.Next - j.JunkNext)
		for _, m := range junk.Messages {
			if m.UID >= j.JunkNext && !m.Deleted {
				v.unseen--
			}
		}
	}
	j.JunkValidity, j.JunkNext = junk.Validity, junk.Next
}

func (s *sighting) isWanted() bool { return s.Memory.Label != "" && s.Memory.Label != classifier.Spam }

// filter judges a survey's new mail by a model that has learned the user's latest moves.
func (b *Batch) filter(v *survey, m *classifier.Model) error {
	copied := map[*account.Entry]bool{}
	for _, s := range v.seen {
		copied[s.Entry] = copied[s.Entry] || s.Lies == account.Junked
	}
	judge := readyOrNil(m)
	for _, s := range v.seen {
		if s.isDue && judge != nil && !copied[s.Entry] {
			if err := b.judge(s, judge); err != nil {
				return err
			}
		}
		s.Considered = true
		switch {
		case s.Filing == 0 || s.Filing != s.Key:
		case copied[s.Entry] || s.Unread && !s.isWanted():
			read := cmp.Or(s.content, new(content))
			b.filings = append(b.filings, Filing{*s.stored, read.from, read.subject, s.Score(), copied[s.Entry]})
		default: // the user got there first
			s.Filing = 0
		}
	}
	v.journal.Filtered = true
	return nil
}

func (b *Batch) judge(s *sighting, m *classifier.Model) error {
	digest, err := b.digestOf(s)
	if err != nil {
		return err
	}
	j, err := spam.Judge(m, classifier.Document{Digest: digest})
	switch {
	case err != nil:
		return err
	case s.survey.unseen <= 0:
		s.record(j)
		s.Acted = true
		if j.IsSpam() {
			s.Filing = s.Key
		}
	case j.IsSpam():
		b.warn(fmt.Sprintf("%s looks like spam, but stays in the inbox: a message has left the junk folder before chaff saw it there, "+
			"and you may have rescued this one; if it is spam, move it to the junk folder", s.Source))
	}
	return nil
}
