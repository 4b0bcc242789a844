package corpus_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

func TestAMoveIsACorrectionAtOnceReadOrNot(t *testing.T) {
	h := newHome(t)
	missed, lost := h.arrives(inbox, h.message(ham)), h.arrives(junk, h.message(spam))
	h.night()
	h.holds(missed, "nothing")
	h.holds(lost, "presumed spam")

	missed.isMovedTo(h, junk)
	lost.isMovedTo(h, archive)
	h.night()
	h.holds(missed, "corrected spam")
	h.holds(lost, "corrected ham")
	h.calls(lost.data, ham)
}

func TestEmptyingJunkTeachesNothing(t *testing.T) {
	h := newHome(t)
	trashed, expunged := h.arrives(junk, h.message(spam)), h.arrives(junk, h.message(spam))
	h.night()
	trashed.isMovedTo(h, trash)
	expunged.isExpunged(h)
	if r := h.night(); r.New+r.Moved+r.Withdrawn != 0 {
		t.Errorf("got %+v", r)
	}
	h.holds(trashed, "presumed spam")
	h.holds(expunged, "presumed spam")

	trashed.isMovedTo(h, inbox) // on second thoughts
	h.night()
	h.holds(trashed, "corrected ham")
}

func TestTheLatestActWins(t *testing.T) {
	h := newHome(t)
	l := h.arrives(inbox, h.message(ham)).isRead(h)
	h.night()
	h.tells(ham, l)
	l.isMovedTo(h, junk)
	h.night()
	h.holds(l, "corrected spam")
	l.isMovedTo(h, inbox)
	h.night()
	h.holds(l, "corrected ham")
	h.tells(spam, l)
	h.night()
	h.holds(l, "corrected spam")
}

func TestAMessageThatStillLiesWhereItWasChangesNothing(t *testing.T) {
	h := newHome(t)
	seen := h.arrives(inbox, h.message(ham)).isRead(h)
	h.night()
	unseen := h.arrives(inbox, h.message(ham)).isRead(h)
	h.tells(spam, seen, unseen) // a batch, so no correction
	h.night()
	before := testkit.Must(os.ReadFile(h.path("model")))
	h.night()
	h.holds(seen, "spam")
	h.holds(unseen, "spam")
	if !bytes.Equal(before, testkit.Must(os.ReadFile(h.path("model")))) {
		t.Error("a night with no news changed the model")
	}
}

func TestASenderCannotRescueSpamBySendingItAgain(t *testing.T) {
	h := newHome(t)
	message := h.message(spam)
	first := h.arrives(junk, append([]byte("Received: by mx id 1\n"), message...))
	h.night()
	first.isExpunged(h)
	h.arrives(inbox, append([]byte("Received: by mx id 2\n"), message...))
	h.night()
	h.holds(first, "presumed spam")
}

func TestACopyBecomesAMoveWhenTheOriginalGoes(t *testing.T) {
	h := newHome(t)
	l := h.arrives(inbox, h.message(ham)).isRead(h)
	h.night()
	h.arrives(junk, l.data)
	h.night()
	h.holds(l, "presumed ham")
	l.isExpunged(h)
	h.night()
	h.holds(l, "corrected spam")
}

func TestAStampThatDisagreesIsAWeakerSign(t *testing.T) {
	h := newHome(t)
	const shop = "From: offers@shop.example"
	moved := h.arrives(junk, stampedAs(ham, h.message(spam)))
	forged := h.arrives(inbox, stampedAs(spam, h.message(spam, shop))).isRead(h)
	h.night()
	h.holds(moved, "spam")
	h.holds(forged, "presumed ham")
	h.vouchesFor(h.message(spam, shop), false)
	h.calls(h.message(spam, shop), spam, unsure)
}

func TestWithNoFilingRuleSpamInTheInboxIsNotHam(t *testing.T) {
	h := newHome(t)
	var left *letter
	for range 6 {
		left = h.arrives(inbox, stampedAs(spam, h.message(spam))).isRead(h)
	}
	h.night()
	h.holds(left, "nothing")
}

// newsletter returns an issue with words of its own, and some of spam's.
func (h *home) newsletter(from string) []byte {
	_, pitch, _ := bytes.Cut(h.message(spam), []byte("\n\n"))
	return append(h.message("news", from, "List-Id: <news.example>"), pitch...)
}

// newsletterInJunk has a filter put seven issues there, and returns the last.
func newsletterInJunk(h *home, from string) (issue *letter) {
	for range 7 {
		issue = h.arrives(junk, stampedAs(spam, h.newsletter(from)))
		h.night()
	}
	h.holds(issue, "presumed spam")
	h.calls(h.newsletter(from), spam)
	return issue
}

func TestOneRescueOutweighsSevenIssuesInJunk(t *testing.T) {
	const from = "From: weekly@news.example"
	h := newHome(t)
	rescued := newsletterInJunk(h, from).isMovedTo(h, inbox)
	for range 2 {
		h.night()
		h.calls(rescued.data, ham)
		h.calls(h.newsletter(from), ham, unsure)
	}
}

func TestARescueBeforeNightfallCountsToo(t *testing.T) {
	const from = "From: weekly@news.example"
	h := newHome(t)
	earlier := newsletterInJunk(h, from)
	rescued := h.arrives(inbox, stampedAs(spam, h.newsletter(from))).isRead(h)
	h.night()
	h.holds(rescued, "presumed ham")
	h.holds(earlier, "nothing")
	h.calls(h.newsletter(from), ham, unsure)
}

func TestUnreadMailThatChaffDoubtedIsNeverHam(t *testing.T) {
	h := newHome(t)
	doubted := []*letter{
		h.arrives(inbox, stampedAs(spam, h.message(ham))),
		h.arrives(inbox, stampedAs(unsure, h.message(ham))),
		h.arrives(inbox, h.message(spam)), // with no stamp, the first look judges
	}
	harmless := h.arrives(inbox, stampedAs(ham, h.message(ham)))
	h.night()
	h.holds(harmless, "nothing")
	h.now = h.now.AddDate(1, 0, 0)
	h.night()
	h.holds(harmless, "presumed ham")
	for _, l := range doubted {
		h.holds(l, "nothing")
	}
	for _, d := range documents(t, corpus.Options{Labelled: true, Now: h.now}, h.path("Maildir")) {
		if bytes.Equal(d.Data, doubted[0].data) || bytes.Equal(d.Data, doubted[1].data) {
			t.Errorf("Read gives %s as %s", d.Source, d.Label)
		}
	}
}

// pileUp delivers some messages of a class, unread.
func (h *home) pileUp(folder, class string, n int) (letters []*letter) {
	for range n {
		letters = append(letters, h.arrives(folder, h.message(class)))
	}
	return letters
}

func (h *home) holdsAll(letters []*letter, want string) {
	h.Helper()
	for _, l := range letters {
		h.holds(l, want)
	}
}

func TestUnreadSpamInTheInboxIsNotHamOnTheFirstRun(t *testing.T) {
	for name, read := range map[string]int{"all ham is read": 60, "little is": 5, "none is": 0} {
		t.Run(name, func(t *testing.T) {
			h := emptyHome(t)
			wanted, old := h.pileUp(inbox, ham, 60), h.pileUp(inbox, spam, 10)
			h.pileUp(junk, spam, 60)
			for _, l := range wanted[:read] {
				l.isRead(h)
			}
			h.now = h.now.AddDate(0, 1, 0)
			fresh := h.pileUp(inbox, spam, 2)
			for range 2 {
				h.night()
				h.holdsAll(wanted, "presumed ham")
				h.holdsAll(append(old, fresh...), "nothing")
				h.calls(h.message(spam), spam)
				h.now = h.now.AddDate(0, 1, 0)
			}
		})
	}
}

func TestTheInboxMayHoldMoreUnreadSpamThanTheJunkFolder(t *testing.T) {
	h := emptyHome(t)
	for _, l := range h.pileUp(inbox, ham, 60) {
		l.isRead(h)
	}
	old := h.pileUp(inbox, spam, 200)
	h.pileUp(junk, spam, 30)
	h.now = h.now.AddDate(0, 1, 0)
	h.night()
	h.holdsAll(old, "nothing")
}

func TestNewslettersThatAreNeverOpenedAreHamOnTheFirstRun(t *testing.T) {
	h := emptyHome(t)
	var issues []*letter
	for range 20 {
		h.arrives(inbox, h.message(ham)).isRead(h)
		h.pileUp(junk, spam, 2)
		issues = append(issues, h.arrives(inbox, h.newsletter("From: weekly@news.example")))
	}
	h.now = h.now.AddDate(0, 1, 0)
	h.night()
	h.holdsAll(issues, "presumed ham")
}

func TestUnreadSpamIsWithdrawnOnceThereIsJunkToCompare(t *testing.T) {
	h := emptyHome(t)
	wanted, old := h.pileUp(inbox, ham, 60), h.pileUp(inbox, spam, 45)
	h.pileUp(junk, spam, 1)
	h.now = h.now.AddDate(0, 1, 0)
	h.night()
	for _, l := range old[5:] {
		l.isMovedTo(h, junk)
	}
	h.night()
	h.holdsAll(wanted, "presumed ham")
	h.holdsAll(old[:5], "nothing")
}

func TestDoubtedHamIsWithdrawnWhenItIsDeleted(t *testing.T) {
	h := newHome(t)
	doubted := h.arrives(inbox, stampedAs(unsure, h.message(spam))).isRead(h)
	confirmed := h.arrives(inbox, stampedAs(unsure, h.message(ham))).isRead(h)
	archived := h.arrives(inbox, stampedAs(unsure, h.message(ham))).isRead(h)
	plain := h.arrives(inbox, stampedAs(ham, h.message(ham))).isRead(h)
	h.night()
	h.holds(doubted, "presumed ham")
	h.tells(ham, confirmed)
	archived.isMovedTo(h, archive)
	for _, l := range []*letter{doubted, confirmed, plain} {
		l.isMovedTo(h, trash)
	}
	h.night()
	h.holds(doubted, "nothing")
	h.holds(confirmed, "corrected ham")
	h.holds(archived, "presumed ham")
	h.holds(plain, "presumed ham")
}

func TestWhatWasForgottenStaysForgotten(t *testing.T) {
	h := newHome(t)
	learned := h.arrives(inbox, h.message(ham)).isRead(h)
	h.night()
	early := h.arrives(inbox, h.message(ham)).isRead(h)
	h.withModel(func(f *models.File) error {
		_, err := f.Forget(classifier.Document{Data: learned.data}, classifier.Document{Data: early.data})
		return err
	})
	must(t, os.Remove(h.journal()))
	h.night()
	h.holds(learned, "nothing")
	h.holds(early, "nothing")

	learned.isMovedTo(h, junk) // a later act
	h.night()
	h.holds(learned, "corrected spam")
}

func TestSentMailVouchesForItsRecipientsUntilTheyAreJunked(t *testing.T) {
	const ann = "From: ann@example.net"
	h := newHome(t)
	mine := h.arrives(sent, []byte("From: me@example.org\nTo: ann@example.net, talk@lists.example\nMessage-ID: <1@me>\n\nAny offers?\n"))
	h.arrives(inbox, h.message(ham, "List-Post: <mailto:talk@lists.example>"))
	misfiled := h.arrives(junk, h.message(spam, ann))
	h.night()
	h.holds(mine, "nothing")
	h.holds(misfiled, "nothing")
	h.calls(h.message(spam, ann, "In-Reply-To: <1@me>"), ham, unsure)
	h.vouchesFor(h.message(spam, ann), true)
	h.vouchesFor(h.message(spam, "From: talk@lists.example"), false)

	hijacked := h.arrives(inbox, h.message(spam, ann))
	h.night()
	hijacked.isMovedTo(h, junk)
	h.night()
	h.night()
	h.calls(h.message(spam, ann, "In-Reply-To: <1@me>"), spam)
}

func TestAFolderThatLooksLikeSpamIsLearnedWithAWarning(t *testing.T) {
	for _, firstRun := range []bool{false, true} {
		t.Run("", func(t *testing.T) {
			h := newHome(t)
			var odd *letter
			for range 12 {
				odd = h.arrives(".Offers", h.message(spam)).isRead(h)
				h.arrives(archive, h.message(ham)).isRead(h)
			}
			if firstRun {
				must(t, os.Remove(h.path("model")))
			}
			h.night()
			h.night()
			h.holds(odd, "presumed ham")
			if len(h.warnings) != 1 || !strings.Contains(h.warnings[0], ".Offers: most of its new mail looks like spam") {
				t.Errorf("the warnings are %q", h.warnings)
			}
		})
	}
}

func TestAJunkFolderOfAnotherNameHasTheSamePolicy(t *testing.T) {
	h := newHome(t)
	rubbish := corpus.Source{Path: h.path("Maildir/.Rubbish"), Label: spam}
	filed, missed := h.arrives(".Rubbish", h.message(spam)), h.arrives(inbox, h.message(spam))
	h.night(rubbish)
	filed.isMovedTo(h, inbox)
	missed.isMovedTo(h, ".Rubbish")
	h.night(rubbish)
	h.holds(filed, "corrected ham")
	h.holds(missed, "corrected spam")
}

func TestAFolderThatChangesItsRoleOrNameRescuesNothing(t *testing.T) {
	h := newHome(t)
	filed := h.arrives(".Rubbish", h.message(spam)).isRead(h)
	h.night()
	h.holds(filed, "presumed ham")
	h.night(corpus.Source{Path: h.path("Maildir/.Rubbish"), Label: spam})
	h.night()
	h.holds(filed, "presumed spam")

	old := h.arrives(junk, h.message(spam)).isRead(h)
	h.night()
	must(t, os.Rename(h.path("Maildir/.Junk"), h.path("Maildir/.Old")))
	for range 2 {
		h.arrives(junk, h.message(spam))
		if r := h.night(); r.Moved != 0 {
			t.Errorf("got %+v", r)
		}
	}
	h.holds(old, "presumed spam")
}

// moveAll moves letters to a folder.
func (h *home) moveAll(letters []*letter, folder string) {
	for _, l := range letters {
		l.isMovedTo(h, folder)
	}
}

// junkWithOffers returns a home with read mail in an archive, and junk of three days:
// 30 spam, 10 offers, and 30 spam.
func junkWithOffers(t *testing.T) (h *home, older, offers, newer []*letter) {
	h = emptyHome(t)
	for range 20 {
		h.arrives(archive, h.message(ham)).isRead(h)
	}
	older = h.pileUp(junk, spam, 30)
	h.night()
	offers = h.pileUp(junk, "offer", 10)
	h.night()
	newer = h.pileUp(junk, spam, 30)
	h.night()
	return h, older, offers, newer
}

func TestFilingSomeJunkAndDeletingTheRestIsARescue(t *testing.T) {
	h, older, offers, newer := junkWithOffers(t)
	h.moveAll(offers, archive)
	h.moveAll(append(older, newer...), trash)
	h.night()
	h.holdsAll(offers, "corrected ham")
	if len(h.warnings) > 0 {
		t.Errorf("the warnings are %q", h.warnings)
	}
}

func TestJunkThatMayHaveBeenPutAwayIsPointedOutAndCanStillBeRescued(t *testing.T) {
	for name, c := range map[string]struct{ older, rest, newer string }{
		"all of it is archived":        {archive, archive, archive},
		"some has expired, and it is":  {trash, archive, archive},
		"it is weeded, and is renamed": {trash, ".Old", trash},
	} {
		t.Run(name, func(t *testing.T) {
			h, older, offers, newer := junkWithOffers(t)
			h.moveAll(older, c.older)
			h.moveAll(offers, c.rest)
			h.moveAll(newer, c.newer)
			h.night()
			h.night()
			h.holdsAll(append(offers, newer...), "presumed spam")
			if len(h.warnings) != 1 || !strings.Contains(h.warnings[0], c.rest+": nearly all of the junk folder has moved here") {
				t.Errorf("the warnings are %q", h.warnings)
			}
			h.moveAll(offers, inbox)
			h.night()
			h.moveAll(offers, c.rest)
			h.night()
			h.holdsAll(offers, "corrected ham")
			h.holdsAll(newer, "presumed spam")
		})
	}
}

func TestOnlyTheUserEndsASendersStanding(t *testing.T) {
	const bob = "From: bob@example.net"
	h := newHome(t)
	h.arrives(sent, []byte("From: me@example.org\nTo: bob@example.net\n\nhello\n"))
	h.arrives(sent, h.message(ham, bob, "Resent-From: me@example.org"))
	h.arrives(junk, h.message(spam, "List-Post: <mailto:bob@example.net>"))
	h.night()
	h.vouchesFor(h.message(spam, bob), true)
	h.arrives(junk, stampedAs(unsure, h.message(spam, bob))) // moved the same day
	h.night()
	h.vouchesFor(h.message(spam, bob), false)
}

func TestWithNoFilingRuleTheReportCountsNoRescue(t *testing.T) {
	h := newHome(t)
	for range 6 {
		h.arrives(inbox, stampedAs(spam, h.message(spam))).isRead(h)
	}
	for _, a := range testkit.Must(corpus.Arrivals(h.path("model"), nil, corpus.Source{Path: h.path("Maildir")}, time.Time{}, corpus.Options{})) {
		if a.Verdict == spam && !a.Unfiled {
			t.Errorf("got %+v", a)
		}
	}
}

func TestAUserWhoKeepsNothingIsNotTaughtChaffsOwnVerdicts(t *testing.T) {
	h := newHome(t)
	var filed *letter
	for range 30 {
		filed = h.arrives(junk, stampedAs(spam, h.message(spam)))
		h.night()
	}
	moved := h.arrives(junk, stampedAs(unsure, h.message(spam)))
	h.night()
	h.holds(filed, "nothing")
	h.holds(moved, "spam")
}

func (h *home) journal() string { return testkit.Must(filepath.Glob(h.path("model.*.journal")))[0] }

func TestLosingTheJournalCausesNoCorrection(t *testing.T) {
	h := newHome(t)
	l := h.arrives(inbox, h.message(ham, "From: private@example.org")).isRead(h)
	h.night()
	journal := testkit.Must(os.ReadFile(h.journal()))
	if mode := testkit.Must(os.Stat(h.journal())).Mode().Perm(); mode != 0o600 || bytes.Contains(journal, []byte("private")) {
		t.Errorf("the journal has the mode %v, or holds text", mode)
	}
	must(t, os.WriteFile(h.journal(), journal[:len(journal)/2], 0o600))
	l.isMovedTo(h, junk)
	h.night()
	h.holds(l, "presumed spam")
	if len(h.warnings) != 1 || !strings.Contains(h.warnings[0], "damaged") {
		t.Errorf("the warnings are %q", h.warnings)
	}
}

func TestAModelFromABackupCatchesUp(t *testing.T) {
	h := newHome(t)
	backup := testkit.Must(os.ReadFile(h.path("model")))
	kept, missed := h.arrives(inbox, h.message(ham)).isRead(h), h.arrives(inbox, h.message(spam))
	h.arrives(sent, []byte("From: me@example.org\nTo: ann@example.net\n\nhello\n"))
	h.night()
	missed.isMovedTo(h, junk)
	h.night()
	must(t, os.WriteFile(h.path("model"), backup, 0o600))
	h.night()
	h.holds(kept, "presumed ham")
	h.holds(missed, "corrected spam")
	h.vouchesFor(h.message(ham, "From: ann@example.net"), true)
}

func TestTwoAccountsDoNotUndoEachOther(t *testing.T) {
	h := newHome(t)
	l := h.arrives(inbox, stampedAs(unsure, h.message(ham))).isRead(h)
	h.night()
	work := &home{T: t, dir: t.TempDir(), now: h.now}
	work.arrives(junk, l.data)
	for range 2 {
		r := testkit.Must(corpus.Train(h.path("model"), corpus.Source{Path: work.path("Maildir")}))
		if night := h.night(); night.Moved+night.Withdrawn+r.Withdrawn != 0 {
			t.Errorf("got %+v and %+v", r, night)
		}
	}
	h.holds(l, "spam")
}
