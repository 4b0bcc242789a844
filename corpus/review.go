package corpus

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

// An Arrival is a message that came to an account, and what became of it.
type Arrival struct {
	Source  string    `json:"source"` // empty if the junk folder has been emptied of it
	From    string    `json:"from"`
	Subject string    `json:"subject"`
	Arrived time.Time `json:"arrived"`

	// Verdict is what chaff said, by its stamp or when it first saw the message:
	// ham, unsure or spam. It is empty if the model learned the message unjudged.
	Verdict string `json:"verdict"`
	// Score is the lower of its spam.Judgement.Points then and now.
	Score float64 `json:"score"`

	Junked bool `json:"-"` // it lies in the junk folder
	Chosen bool `json:"-"` // the user has moved it there, or it is in junk though called ham

	// Unfiled matters if it was called spam and lies outside junk: there is no sign
	// of a rescue, so it was probably never filed.
	Unfiled bool `json:"-"`

	isSent bool
}

var errNoAccount = errors.New("is no mail account; give the folder that holds the inbox and the junk folder")

// Arrivals returns the mail that has come to an account since a time, but for what
// was deleted from outside the junk folder. The model at path is open as file,
// which is nil if there is none. Nothing is changed.
func Arrivals(path string, file *models.File, source Source, since time.Time, opts Options) (arrivals []Arrival, err error) {
	b, err := NewBatch(path, file, classifier.Settings{Kind: classifier.Mail})
	if err != nil {
		return nil, err
	}
	defer b.Close()
	if b.accounts, err = openSurveys(path, file == nil, []Source{source}, opts.Warned); err != nil {
		return nil, err
	}
	v := b.accounts.of(source, classifier.Mail)
	v.picks = func(it item) bool {
		return !it.arrival(it.Document).Before(since)
	}
	opts.Labelled, opts.Kind, opts.since = true, classifier.Mail, since
	listed := map[*account.Entry]int{} // among the arrivals
	err = b.view(func(model *classifier.Model) error {
		judge := readyOrNil(model)
		return b.digest(read([]Source{source}, opts, b.accounts), func(doc Document, digest *tokenize.Digest) error {
			s, h := doc.sighting, doc.header()
			if s == nil {
				return errNoAccount
			}
			if err := s.identify(doc, h, digest, judge); err != nil {
				return err
			}
			a, err := s.asArrival(h, digest, judge)
			a.isSent = s.Lies == account.Sending
			if i, ok := listed[s.Entry]; ok { // as in a folder of all mail, which comes first
				arrivals[i] = a
			} else {
				arrivals, listed[s.Entry] = append(arrivals, a), len(arrivals)
			}
			return err
		})
	})
	if errors.Is(err, errNoAccount) || errors.Is(err, errUnlabelled) {
		return nil, fmt.Errorf("%s: %w", displayName(source.Path), errNoAccount)
	}
	if err != nil {
		return nil, err
	}
	leavesSpam := v.journal.LeavesSpam(v.sightings())
	for _, s := range v.seen {
		arrivals[listed[s.Entry]].Unfiled = !s.HasMoved() && (s.Unread || leavesSpam)
	}
	arrivals = slices.DeleteFunc(arrivals, func(a Arrival) bool { return a.isSent })
	for e := range v.journal.Entries() {
		if _, ok := listed[e]; !ok && e.Side == account.Junked && e.Arrived >= since.Unix() {
			arrivals = append(arrivals, Arrival{Arrived: time.Unix(e.Arrived, 0), Verdict: e.Said.String(), Score: e.Score(), Junked: true})
		}
	}
	return arrivals, nil
}

func (s *sighting) asArrival(h *mail.Header, digest *tokenize.Digest, judge *classifier.Model) (Arrival, error) {
	a := Arrival{
		Source: s.Source, From: textOf(h, "from"), Subject: textOf(h, "subject"), Arrived: time.Unix(s.Arrived, 0),
		Verdict: s.Said.String(), Score: s.Score(), Junked: s.Lies == account.Junked, Chosen: s.IsChosen() && (s.Said != account.Unsure || s.HasMoved()),
	}
	if s.Said == account.Unjudged {
		a.Score = spam.MaxPoints
	}
	if judge == nil {
		return a, nil
	}
	now, err := spam.Judge(judge, classifier.Document{Digest: digest})
	a.Score = min(a.Score, now.Points)
	return a, err
}

// Heading returns the text of a message's From and Subject fields.
func (d Document) Heading() (from, subject string) {
	h := d.header()
	return textOf(h, "from"), textOf(h, "subject")
}

func textOf(h *mail.Header, field string) string {
	text := new(mail.Decoder).AppendValue(nil, h.Get(field))
	return strings.ToValidUTF8(strings.Join(strings.Fields(string(text)), " "), "\ufffd")
}
