package imap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/models"
)

// A Watcher filters an account. At each change it trains on the account as corpus.Train
// does, and moves the spam that is new and unread in the inbox to the junk folder. What
// is there at its first look stays.
type Watcher struct {
	Account *Account
	Model   string       // the path of the model, which is created if need be
	Base    *models.File // if it is not nil, the model is a personal one over this

	Once   bool // look once, and do not wait
	DryRun bool // move nothing, and learn into a temporary copy of the model

	// Tell is told what is done, and Warn what is wrong, in sentences that may quote
	// mail. Neither may be nil.
	Tell, Warn func(string)

	path       string    // of the model that learns
	retried    time.Time // when messages that the server failed to send were last asked for
	hasLooked  bool      // since Run began
	lastWarned map[string]bool
	warned     map[string]bool        // in this look
	wouldMove  map[corpus.Stored]bool // what a dry run has reported
}

const (
	// The account is looked at this often even if nothing is heard, so that unread mail
	// is learned once it is old enough, and a move that failed is tried again.
	lookInterval = 5 * time.Minute

	retryInterval = time.Hour // for messages that the server failed to send

	// A model with less spam than this is ready, but unsure of much. In a trial with 120
	// ham, 12 spam caught 1 new spam of 20, and 112 caught 18.
	ampleSpam = 100

	minBackoff, maxBackoff = time.Second, 5 * time.Minute
	onceTries              = 3    // before a Watcher with Once gives up
	progressStride         = 2000 // messages
)

// Run filters until the context ends, which is no error. It keeps trying through
// faults of the network, and stops at any that only the user can mend.
func (w *Watcher) Run(ctx context.Context) error {
	end, err := w.begin()
	if err != nil {
		return err
	}
	defer end()
	w.Account.ctx = ctx
	for tries, pause := 1, minBackoff; ; tries, pause = tries+1, min(2*pause, maxBackoff) {
		err := w.moveAllSpam()
		for !w.Once && (err == nil || errors.Is(err, errNotMoved)) {
			if err = w.Account.awaitChange(time.Now().Add(lookInterval)); err == nil {
				pause = minBackoff
				err = w.moveAllSpam()
			}
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case !worthRetrying(err) || w.Once && tries == onceTries:
			return err
		}
		w.Warn(fmt.Sprintf("%v; trying again in %v", err, pause))
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// worthRetrying reports whether trying again may help. Servers refuse what they are asked
// when they are busy, but a refused login is not among those refusals.
func worthRetrying(err error) bool {
	return isTemporary(err) || refusalIn(err) != nil || errors.Is(err, corpus.ErrUnopened)
}

var errNotMoved = errors.New("some spam is still in the inbox, and will be moved when the server allows")

// moveAllSpam looks and moves until there is nothing to move. The look after a move records
// where it led, so that the user can undo it at once.
func (w *Watcher) moveAllSpam() (refused error) {
	w.lastWarned, w.warned = w.warned, map[string]bool{}
	if time.Since(w.retried) > retryInterval {
		w.retried = time.Now()
		clear(w.Account.unsendable)
	}
	for tried := map[corpus.Stored]bool{}; ; {
		filings, err := w.look()
		if err != nil {
			return err
		}
		before := len(tried)
		for _, f := range filings {
			if tried[f.Stored] || w.wouldMove[f.Stored] {
				continue
			}
			tried[f.Stored] = true
			if err := w.moveToJunk(f); refusalIn(err) != nil {
				w.warn(fmt.Sprintf("the server would not move %s to %s: %s", describe(f), w.Account.junk, refusalIn(err).Text))
				refused = errNotMoved
			} else if err != nil {
				return err
			}
		}
		if len(tried) == before {
			return refused
		}
	}
}

func (w *Watcher) moveToJunk(f corpus.Filing) error {
	if w.DryRun {
		w.wouldMove[f.Stored] = true
		w.Tell(fmt.Sprintf("Would move to %s: %s%s", w.Account.junk, describe(f), heading(f)))
		return nil
	}
	err := w.Account.move(f, w.Account.junk)
	if err == nil {
		w.Tell(fmt.Sprintf("Moved to %s: %s%s", w.Account.junk, describe(f), heading(f)))
	}
	return err
}

func describe(f corpus.Filing) string { return fmt.Sprintf("UID %d, score %.1f", f.UID, f.Score) }

func heading(f corpus.Filing) string {
	if f.From+f.Subject == "" {
		return ""
	}
	return fmt.Sprintf(", from %.100s: %.200s", f.From, f.Subject)
}

// warn gives a warning, unless it still holds from the look before.
func (w *Watcher) warn(warning string) {
	if !w.lastWarned[warning] && !w.warned[warning] {
		w.Warn(warning)
	}
	w.warned[warning] = true
}

func (w *Watcher) warnOfSkipped(place, reason string, _ int) {
	if reason == corpus.SuspectReason || reason == corpus.UnsentReason {
		w.warn(fmt.Sprintf("left out mail in %s: %s", place, reason))
	}
}

// look trains on the account, and returns the spam to move.
func (w *Watcher) look() ([]corpus.Filing, error) {
	file, err := w.openModel()
	if err != nil {
		return nil, err
	}
	if file != nil {
		defer func() { _ = file.Close() }() // what it learned is on disk
	}
	batch, err := corpus.NewBatch(w.path, file, classifier.Settings{Kind: classifier.Mail})
	if err != nil {
		return nil, err
	}
	defer batch.Close()
	batch.Filter()
	_, err = os.Stat(corpus.JournalPath(w.path, w.Account.Source()))
	isFirst := err != nil || file == nil
	if isFirst {
		w.Tell(fmt.Sprintf("Learning %s. The mail that is there now stays where it is.", w.Account))
	}
	docs := batch.Read([]corpus.Source{w.Account.Source()}, corpus.Options{Warned: w.warn, Skipped: w.warnOfSkipped})
	if err := batch.Collect(w.counted(docs), nil); err != nil {
		return nil, err
	}
	report, info, err := batch.Learn()
	if err != nil {
		return nil, err
	}
	w.tellOf(report, info, batch.Moves())
	if isFirst {
		w.Tell(fmt.Sprintf("From now on, new spam goes to the folder %s.", w.Account.junk))
	}
	// A personal model's count leaves out the spam that its base has learned.
	if n := info.Documents[classifier.Spam]; !w.hasLooked && w.Base == nil && n < ampleSpam {
		w.Tell(fmt.Sprintf("With only %d spam learned, expect little to be moved until there are about %d. Move every missed spam to %s.", n, ampleSpam, w.Account.junk))
	}
	w.hasLooked = true
	return batch.Filings(), w.ensureModel(info.Settings)
}

// openModel returns nil if there is no model yet.
func (w *Watcher) openModel() (*models.File, error) {
	if w.Base != nil {
		return models.OpenPersonal(w.path, w.Base)
	}
	file, err := models.Open(w.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return file, err
}

// ensureModel writes an empty model where an account had nothing to teach, since a
// journal counts only beside a model.
func (w *Watcher) ensureModel(settings classifier.Settings) error {
	if _, err := os.Stat(w.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	empty, err := classifier.New(settings)
	if err != nil {
		return err
	}
	return models.Create(w.path, func(to io.Writer) error { return models.Write(to, empty) })
}

// counted yields the documents, and tells of the progress.
func (w *Watcher) counted(docs iter.Seq2[corpus.Document, error]) iter.Seq2[corpus.Document, error] {
	return func(yield func(corpus.Document, error) bool) {
		n := 0
		docs(func(doc corpus.Document, err error) bool {
			n++
			if n%progressStride == 0 {
				w.Tell(fmt.Sprintf("Read %d messages so far, now in %s.", n, doc.Place))
			}
			return yield(doc, err)
		})
	}
}

func (w *Watcher) tellOf(r classifier.Report, info classifier.Info, moves int) {
	if r.New+r.Moved+r.Withdrawn+moves > 0 {
		w.Tell(fmt.Sprintf("Learned %d new, %d moved, %d withdrawn, with %d corrected by your moves. The model holds %d ham and %d spam.",
			r.New, r.Moved, r.Withdrawn, moves, info.Documents[classifier.Ham], info.Documents[classifier.Spam]))
	}
	if info.NotReady != "" {
		w.warn(fmt.Sprintf("the model is not ready, so no mail is moved: %s; move spam to %s and read your other mail, and it will learn", info.NotReady, w.Account.junk))
	}
}
