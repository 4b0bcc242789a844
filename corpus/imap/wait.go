package imap

import (
	"cmp"
	"time"

	goimap "github.com/emersion/go-imap/v2"
)

// pollInterval is how often a server without IDLE is asked about the inbox.
const pollInterval = 5 * time.Second

// awaitChange returns when some folder differs from its listing, or after a deadline.
// It hears of the inbox at once, and asks about the others twice in each Timeout, which
// also shows that the connection is alive.
func (a *Account) awaitChange(deadline time.Time) (err error) {
	listed := len(a.listings)
	for err == nil && len(a.listings) == listed && time.Now().Before(deadline) {
		err = a.ask(func() error {
			changed, err := a.awaitInbox(cmp.Or(a.Timeout, defaultTimeout) / 2)
			if changed || err != nil {
				deadline = time.Time{}
				return err
			}
			return a.dropStaleListings()
		})
	}
	return err
}

// awaitInbox waits for at most some time, and reports whether the inbox has changed.
func (a *Account) awaitInbox(most time.Duration) (changed bool, err error) {
	select {
	case <-a.news: // of another folder, or of what the listing has
	default:
	}
	data, err := a.open(inbox, false)
	if err != nil {
		return false, err
	}
	if was := a.listings[inbox].status; was.validity != data.UIDValidity || was.messages != data.NumMessages || was.next != data.UIDNext {
		return true, nil
	}
	hears := func(patience time.Duration) bool {
		select {
		case <-a.news:
			return true
		case <-a.client.Closed():
		case <-time.After(patience):
		}
		return false
	}
	if a.client.Caps().Has(goimap.CapIdle) {
		idle, err := a.client.Idle()
		if err != nil {
			return false, a.commandError(err)
		}
		changed = hears(most)
		return changed, a.commandError(cmp.Or(idle.Close(), idle.Wait()))
	}
	for end := time.Now().Add(most); err == nil && time.Now().Before(end); {
		if hears(min(most, pollInterval)) {
			return true, nil
		}
		err = a.client.Noop().Wait()
	}
	return len(a.news) > 0, a.commandError(err)
}
