package eval

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/corpus"
)

// A Review compares what chaff said of an account's mail with where that lies now.
// It can count only the mistakes that the user has put right.
type Review struct {
	Since    time.Time `json:"since"`
	Messages int       `json:"messages"`

	Caught  Rate `json:"caught"`  // of the mail in junk, called spam
	Missed  Rate `json:"missed"`  // of the mail in junk, called ham
	Rescued Rate `json:"rescued"` // of the other mail, called spam
	Unsure  Rate `json:"unsure"`  // of all mail

	// These are in none of the rates.
	Unfiled  int `json:"unfiled"`  // called spam, and outside junk with no sign of a rescue
	Unjudged int `json:"unjudged"` // learned without ever being judged

	// Doubtful is the mail in junk that is most likely to be wanted, with the lowest
	// score first. MoreDoubtful counts what did not fit in the list.
	Doubtful     []corpus.Arrival `json:"doubtful"`
	MoreDoubtful int              `json:"more_doubtful"`
}

const (
	doubtfulBelow = spam.Required + 1 // points
	maxDoubtful   = 20
)

// NewReview reviews the mail that has arrived since a time.
func NewReview(arrivals []corpus.Arrival, since time.Time) Review {
	r := Review{Since: since, Messages: len(arrivals), Doubtful: []corpus.Arrival{}}
	junk, kept := map[string]int{}, map[string]int{}
	for _, a := range arrivals {
		switch {
		case a.Verdict == "":
			r.Unjudged++
		case a.Junked:
			junk[a.Verdict]++
		case a.Verdict == classifier.Spam && a.Unfiled:
			r.Unfiled++
		default:
			kept[a.Verdict]++
		}
		if a.Junked && !a.Chosen && a.Source != "" && a.Score < doubtfulBelow {
			r.Doubtful = append(r.Doubtful, a)
		}
	}
	all := func(n map[string]int) int { return n[classifier.Ham] + n[classifier.Unsure] + n[classifier.Spam] }
	r.Caught, r.Missed = newRate(junk[classifier.Spam], all(junk)), newRate(junk[classifier.Ham], all(junk))
	r.Rescued = newRate(kept[classifier.Spam], all(kept))
	r.Unsure = newRate(junk[classifier.Unsure]+kept[classifier.Unsure], all(junk)+all(kept))

	slices.SortStableFunc(r.Doubtful, func(a, b corpus.Arrival) int { return cmp.Compare(a.Score, b.Score) })
	r.MoreDoubtful = max(0, len(r.Doubtful)-maxDoubtful)
	r.Doubtful = r.Doubtful[:len(r.Doubtful)-r.MoreDoubtful]
	for i, a := range r.Doubtful {
		r.Doubtful[i].From, r.Doubtful[i].Subject = shorten(a.From, 2*titleLength), shorten(a.Subject, 2*titleLength)
	}
	return r
}

// Summary says in a sentence what was reviewed.
func (r Review) Summary() string {
	return fmt.Sprintf("Mail since %s: %d in all.", r.Since.Format("2006-01-02 15:04"), r.Messages)
}

// Caveat says in a sentence why the rates may look better than they are.
func (Review) Caveat() string {
	return "This counts only the mistakes that you have moved into or out of junk."
}

// A Figure is one of a review's rates, in words.
type Figure struct {
	Name, Meaning string
	Rate
}

// value returns the rate alone, or a dash if there was no mail to count.
func (f Figure) value() string {
	if f.Total == 0 {
		return "–"
	}
	return f.Rate.Rate.String()
}

// Figures returns the rates.
func (r Review) Figures() []Figure {
	return []Figure{
		{"Caught", "of the mail in junk was called spam", r.Caught},
		{"Missed", "of the mail in junk was called ham", r.Missed},
		{"Rescued", "of the mail you kept was called spam", r.Rescued},
		{"Unsure", "of all mail was called unsure", r.Unsure},
	}
}

// Notes returns a sentence for each kind of mail that the rates or the list leave out.
func (r Review) Notes() (notes []string) {
	if r.Unfiled > 0 {
		notes = append(notes, fmt.Sprintf("Not counted: %d called spam, but never put in junk. Does a rule file spam?", r.Unfiled))
	}
	if r.Unjudged > 0 {
		notes = append(notes, fmt.Sprintf("Not counted: %d with no stamp, which no ready model judged before learning them.", r.Unjudged))
	}
	return notes
}

// Advice says what to do about the doubtful mail.
func (r Review) Advice() string {
	switch {
	case len(r.Doubtful) == 0:
		return "Nothing in junk is doubtful."
	case r.MoreDoubtful > 0:
		return fmt.Sprintf("These are the most doubtful of %d in junk. Move any that you want to your inbox.", len(r.Doubtful)+r.MoreDoubtful)
	}
	return "This mail in junk is doubtful. Move any that you want to your inbox."
}

// WriteReport writes the review as one HTML page that needs no other file and runs
// no script.
func (r Review) WriteReport(w io.Writer) error {
	p := &page{out: new(bytes.Buffer)}
	fmt.Fprintf(p.out, pageHead, "chaff report", styleSheet, escape(r.Summary()+" "+r.Caveat()))
	p.notes(r.Notes())
	p.out.WriteString(`<dl class="cards">`)
	for _, f := range r.Figures() {
		p.card(f.Name, f.value(), fmt.Sprintf("%s<br>%d of %d; %v to %v", f.Meaning, f.Count, f.Total, f.Low, f.High))
	}
	p.endCards()
	var headings []string
	if len(r.Doubtful) > 0 {
		headings = []string{"Subject", "Arrived", "Verdict", "Score", "From"}
	}
	p.section("Worth a look", r.Advice(), "suspects", headings...)
	for _, a := range r.Doubtful {
		p.row(a.Subject, a.Arrived.Format("Jan 2 15:04"), a.Verdict, fmt.Sprintf("%.1f", a.Score), a.From)
	}
	p.endSection()
	p.out.WriteString("</body></html>\n")
	_, err := p.out.WriteTo(w)
	return err
}
