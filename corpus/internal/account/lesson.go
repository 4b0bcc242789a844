package account

import (
	"cmp"
	"slices"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// This file compares one look at an account with its journal. What the user did
// is trusted; where a message merely lies is only presumed to be right.

// A Side is as much of a message's place as matters. Sides can be combined as bits.
type Side uint8

// The sides.
const (
	Nowhere Side = 0 // deleted, or in a folder that is left out
	Kept    Side = 1
	Junked  Side = 2
	Sending Side = 4 // in the folder of sent mail
)

// Label returns the class of the mail on a side.
func (s Side) Label() string {
	if s == Junked {
		return classifier.Spam
	}
	return classifier.Ham
}

// A Sighting is a copy that a look has found.
type Sighting struct {
	*Entry
	Key      Key
	Place    string // its folder
	Lies     Side
	Marked   Side // as in its State
	Unread   bool
	Inbox    bool
	Labelled bool // its folder was given under a label

	// These are filled in by Decide.
	Lesson  Lesson
	PutAway bool // it has just left junk with nearly all the rest, which may or may not be a rescue
}

// An Act is what is done with a sighting.
type Act uint8

// The acts. Those from Presume on need the message.
const (
	Skip     Act = iota // it teaches nothing, for a Reason
	Hold                // the model has it as it should, or has declined it
	Presume             // its label is that of its folder
	Confirm             // there is a sign that the user chose that
	Correct             // the user moved it
	NoteSent            // the user wrote it
)

// A Lesson is what a sighting teaches.
type Lesson struct {
	Act           Act
	Label, Reason string
	Vouch         bool // the user seems to have rescued it before chaff looked
	Withdraw      bool // it should never have been presumed ham
}

// sentReason is why sent mail is not learned as documents.
const sentReason = "sent mail, which teaches only whom you write to"

// A look is what one scan shows of the whole account.
type look struct {
	Policy
	habits
	disputed map[tokenize.Identity]string // the MarkReason of any copy
}

// Decide fills in the lesson of each sighting. It returns the deleted messages that
// are no longer to be presumed ham: those that chaff had doubted and, if the user
// keeps little, all that it judged.
func (p Policy) Decide(j *Journal, seen []*Sighting) (withdrawn []tokenize.Identity) {
	j.locate(seen)
	j.noteRefiled(seen)
	l := look{Policy: p}
	l.disputed = map[tokenize.Identity]string{}
	for _, s := range seen {
		if reason := MarkReason(s.Lies, s.Marked); reason != "" {
			l.disputed[s.Identity] = reason
		}
	}
	l.habits = habitsOf(j, seen)
	for _, e := range j.entries {
		deleted := e.Side == Kept && e.first.all == Nowhere
		if deleted && (e.Doubted() && e.Gone == 0 || e.Said == Ham && l.keepsLittle()) {
			withdrawn = append(withdrawn, e.Identity)
		}
	}
	for _, s := range seen {
		s.Lesson = l.lesson(s)
	}
	return withdrawn
}

// A junk folder that loses at least so many messages at once, and this percentage of
// them all, to a folder that is not the inbox, has been renamed or put away.
const minShelved, shelvedShare = 10, 90

// noteRefiled finds the copies whose side has changed though the user picked none of
// them: their folder has another role than last time, or has gone elsewhere whole.
func (j *Journal) noteRefiled(seen []*Sighting) {
	var left []*Sighting
	junked := 0
	for _, s := range seen {
		switch was := j.lastLink(s.Key).side; {
		case was|s.Lies == Kept|Junked:
			s.Side, s.Moved, s.Shelved = Nowhere, false, s.Lies == Kept && !s.Inbox
		case s.Shelved && s.Lies == Kept && s.Inbox: // it is rescued after all
			s.Side, s.Shelved = Junked, false
		case s.Side == Junked && s.Lies == Kept && !s.Inbox:
			left = append(left, s)
			junked++
		case s.Side == Junked && s.Lies != Nowhere:
			junked++
		}
	}
	isNearlyAll := func(of int) bool { return 100*len(left) >= shelvedShare*of }
	if len(left) < minShelved || !isNearlyAll(junked) {
		return
	}
	// Whoever files some junk among wanted mail and deletes the rest has picked it out.
	// Filing it all there shows nothing, since that is also how people clear a folder.
	var wanted map[string]bool
	if !isNearlyAll(junked + j.deletedFromAmong(left)) {
		wanted = j.placesOfWantedMail(seen)
	}
	for _, s := range left {
		if !wanted[s.Place] {
			s.Side, s.Moved, s.Shelved, s.PutAway = Nowhere, false, true, true
		}
	}
}

// deletedFromAmong counts the junk that has gone since the last look, and that cannot have
// merely expired, since it is newer than some that has left for other folders.
func (j *Journal) deletedFromAmong(left []*Sighting) (n int) {
	oldest := slices.MinFunc(left, func(a, b *Sighting) int { return cmp.Compare(a.Arrived, b.Arrived) }).Arrived
	for _, l := range j.last {
		if l.side == Junked && l.entry.sides == Nowhere && l.entry.Arrived > oldest {
			n++
		}
	}
	return n
}

// placesOfWantedMail returns the folders that held ham at the last look, and no junk that was put away.
func (j *Journal) placesOfWantedMail(seen []*Sighting) map[string]bool {
	wanted := map[string]bool{}
	for _, s := range seen {
		if s.Memory.Label == classifier.Ham && j.lastLink(s.Key).side == Kept {
			wanted[s.Place] = true
		}
	}
	for _, s := range seen {
		if s.Shelved {
			delete(wanted, s.Place)
		}
	}
	return wanted
}

// locate notes in each entry where a look has found it.
func (j *Journal) locate(seen []*Sighting) {
	j.indexing.Do(j.index)
	for _, e := range j.entries {
		e.found, e.sides, e.first.all = false, Nowhere, Nowhere
	}
	for _, s := range seen {
		s.found, s.sides = true, s.sides|s.Lies&^Sending
		s.first.all |= s.sides
	}
}

// userMoved reports whether a copy that now lies on these sides was moved by the user.
func (e *Entry) userMoved(now Side) bool {
	return e.Side|now == Kept|Junked && e.Side != Nowhere && now != Kept|Junked && e.Filing == 0
}

// IsChosen reports whether there is a sign that the user put a message where it lies:
// chaff has seen it move, or it lies in junk though chaff let it pass.
func (s *Sighting) IsChosen() bool {
	return s.HasMoved() || s.Lies == Junked && s.Acted && s.Said != Spam
}

// HasMoved reports whether chaff has seen the user move a message to where it lies.
func (s *Sighting) HasMoved() bool { return s.userMoved(s.Lies) || s.Moved && s.Side == s.Lies }

func (l *look) lesson(s *Sighting) Lesson {
	label, has := s.Lies.Label(), s.Memory
	switch {
	case s.Lies == Nowhere:
		return Lesson{Reason: "it is in another folder too, or in one that is not learned"}
	case s.Lies == Sending && (has.Sent || has.Forgotten || s.Declined):
		return Lesson{Reason: sentReason}
	case s.Lies == Sending:
		return Lesson{Act: NoteSent, Reason: sentReason}
	case s.userMoved(s.sides):
		return Lesson{Act: Correct, Label: label}
	case has.Forgotten:
		return Lesson{Reason: "you told chaff to forget it"}
	case s.Moved && s.Side == s.Lies && !has.Corrected && !s.Declined: // the model is from a backup
		return Lesson{Act: Correct, Label: label}
	case l.disputed[s.Identity] != "" && !s.Labelled && !has.Corrected:
		return Lesson{Reason: l.disputed[s.Identity], Withdraw: has.Presumed}
	}
	if reason := l.doubt(s); reason != "" && !has.Corrected {
		isNewlyDoubted := s.Side == Nowhere && s.Acted && s.Doubted() || s.Suspected && has.Presumed && has.Label == label
		return Lesson{Reason: reason, Withdraw: s.Lies == Kept && s.Unread && isNewlyDoubted}
	}

	lesson := Lesson{Act: Presume, Label: label}
	if s.Labelled || s.IsChosen() {
		lesson.Act = Confirm
	}
	// A message that still lies where it did says nothing against a later word of the user's.
	isNews := s.Labelled || s.Side != s.Lies && (has.Presumed || l.looks == 0)
	switch {
	case has.Label == "" && !s.Declined:
		lesson.Vouch = s.Lies == Kept && s.Acted && s.Said == Spam && l.filesSpam()
		return lesson
	case has.Label != "" && has.Label != label && !has.Corrected && isNews:
		return lesson
	case has.Outdated:
		return Lesson{Act: Presume, Label: has.Label}
	}
	return Lesson{Act: Hold, Label: label}
}

// doubt returns why a message's place cannot be taken for its label, or "".
func (l *look) doubt(s *Sighting) string {
	arrived := time.Unix(s.Arrived, 0)
	switch kept := s.Lies == Kept; {
	case s.first.all != s.Lies:
		return "it lies both in the junk folder and outside it"
	case s.Labelled || s.IsChosen():
	case kept && s.Shelved && !s.Inbox:
		return "it lay in a junk folder, and was not rescued; if it is wanted, move it to the inbox"
	case kept && s.Unread && l.UnreadReason(s.Doubted(), arrived) != "":
		return l.UnreadReason(s.Doubted(), arrived)
	case kept && s.Acted && s.Said == Spam && l.leavesSpam():
		return "stamped as spam, and no rule seems to file such mail"
	case s.Memory.Label != "" || s.Said == Unjudged || !l.keepsLittle():
	case kept && (s.Unread || l.Now.Sub(arrived) < unreadGrace) || !kept && s.Acted && s.Said == Spam:
		return "only chaff's own verdict put it there, and you keep too little mail to balance that"
	}
	return ""
}

// keepGone is how long an entry outlives its message, which may come back from the trash.
const keepGone = 60 * 24 * time.Hour

// Record brings a journal up to date with the sightings of a look.
func (p Policy) Record(j *Journal, seen []*Sighting) {
	j.locate(seen)
	now, waiting := p.Now.Unix(), map[*Entry]bool{}
	j.links = make([]link, 0, len(seen))
	if j.Looks == 0 || slices.ContainsFunc(seen, func(s *Sighting) bool { return s.Side == Nowhere && s.Lies&^Sending != Nowhere }) {
		j.Looks++
	}
	for _, s := range seen {
		if s.Key != 0 {
			j.links = append(j.links, link{s.Key, s.Entry, s.Lies})
		}
		if s.Filing != 0 && s.Filing == s.Key {
			waiting[s.Entry] = true
		}
	}
	for _, e := range j.entries {
		side := e.sides
		switch {
		case e.found:
			e.Gone = 0
		case e.Gone == 0:
			e.Gone = now
		}
		if (side == Kept || side == Junked) && side != e.Side {
			e.Moved, e.Side, e.Shelved = e.userMoved(side), side, e.Shelved && side == Kept
		}
		if e.Filing != 0 && !waiting[e] {
			e.Filing = 0
		}
	}
	j.entries = slices.DeleteFunc(j.entries, func(e *Entry) bool { return e.Gone != 0 && p.Now.Sub(time.Unix(e.Gone, 0)) > keepGone })
}

// SetMaxSize notes the model's size cap. Under another, it may keep what it declined.
func (j *Journal) SetMaxSize(size int64) {
	if size != j.MaxSize {
		j.MaxSize = size
		for _, e := range j.entries {
			e.Declined = false
		}
	}
}
