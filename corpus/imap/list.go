package imap

import (
	"fmt"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/chaff/chaff/corpus"
)

// maxMessages is the most that one folder may have.
const maxMessages = 5_000_000

// A selection is the folder that a connection has open.
type selection struct {
	folder   string
	validity uint32
	writable bool
}

// A status is as much of a folder's state as the server tells without opening it.
type status struct {
	validity, messages, unread uint32
	next                       goimap.UID
}

// A listing is a folder's messages, which need not be listed again while its status
// is the same.
type listing struct {
	status
	messages []corpus.Stored
}

func (l listing) exported() corpus.Listing {
	return corpus.Listing{Messages: l.messages, Validity: l.validity, Next: uint32(l.next)}
}

// open opens a folder. Opening another expunges nothing, as closing this one would.
func (a *Account) open(folder string, writable bool) (*goimap.SelectData, error) {
	a.selected = selection{}
	data, err := a.client.Select(folder, &goimap.SelectOptions{ReadOnly: !writable}).Wait()
	if refusal := refusalIn(err); refusal != nil {
		return nil, fmt.Errorf("%w %s: %s", corpus.ErrUnopened, folder, refusal.Text)
	} else if err != nil {
		return nil, a.commandError(err)
	}
	a.selected = selection{folder, data.UIDValidity, writable}
	return data, nil
}

// reopen opens the folder of a message that was listed earlier.
func (a *Account) reopen(m corpus.Stored, writable bool) error {
	if a.selected.folder != m.Folder || writable && !a.selected.writable {
		if _, err := a.open(m.Folder, writable); err != nil {
			return err
		}
	}
	if a.selected.validity != m.Validity {
		return temporaryError{fmt.Errorf("the server has renumbered %s", m.Folder)}
	}
	return nil
}

// List returns a folder's messages, for corpus.Server.
func (a *Account) List(folder string, since time.Time) (corpus.Listing, error) {
	l, known := a.listings[folder]
	if known && since.IsZero() {
		return l.exported(), nil
	}
	err := a.ask(func() error {
		data, err := a.open(folder, false)
		if err != nil {
			return err
		}
		l = listing{status: status{validity: data.UIDValidity, messages: data.NumMessages, next: data.UIDNext}}
		if data.NumMessages == 0 {
			return nil
		}
		return a.search(&l, since)
	})
	if err == nil && since.IsZero() {
		a.listings[folder] = l
	}
	return l.exported(), err
}

// search lists the open folder. Searching for each flag takes far fewer bytes than
// fetching each message's flags.
func (a *Account) search(l *listing, since time.Time) error {
	var options *goimap.SearchOptions
	if a.client.Caps().Has(goimap.CapESearch) {
		options = &goimap.SearchOptions{ReturnAll: true}
	}
	if !since.IsZero() {
		since = since.AddDate(0, 0, -1) // the server compares days, in a zone of its own
	}
	var commands []*imapclient.SearchCommand
	for _, criteria := range [...]goimap.SearchCriteria{
		{Since: since}, {NotFlag: []goimap.Flag{goimap.FlagSeen}}, {Flag: []goimap.Flag{goimap.FlagDeleted}}, {Flag: []goimap.Flag{goimap.FlagDraft}},
	} {
		commands = append(commands, a.client.UIDSearch(&criteria, options))
		if options == nil { // plain answers do not say which search they are to
			_, _ = commands[len(commands)-1].Wait() // and its error is kept
		}
	}
	var sets []goimap.UIDSet
	for _, command := range commands {
		data, err := command.Wait()
		if err != nil {
			return a.commandError(err)
		}
		set, _ := data.All.(goimap.UIDSet)
		sets = append(sets, set)
	}
	all, unread, deleted, drafts := sets[0], sets[1], sets[2], sets[3]
	for _, run := range all {
		for uid := run.Start; uid <= run.Stop && uid != 0; uid++ {
			if len(l.messages) == maxMessages {
				return fmt.Errorf("%s has over %d messages: move some to another folder", a.selected.folder, maxMessages)
			}
			m := corpus.Stored{Folder: a.selected.folder, Validity: l.validity, UID: uint32(uid)}
			m.Unread, m.Deleted, m.Draft = unread.Contains(uid), deleted.Contains(uid), drafts.Contains(uid)
			l.messages = append(l.messages, m)
			if m.Unread {
				l.unread++
			}
		}
	}
	return nil
}

// dropStaleListings forgets the listings of the folders that may have changed.
func (a *Account) dropStaleListings() error {
	commands := map[string]*imapclient.StatusCommand{}
	for folder := range a.listings {
		if folder != a.selected.folder { // whose status need not be current
			commands[folder] = a.client.Status(folder, &goimap.StatusOptions{UIDValidity: true, UIDNext: true, NumMessages: true, NumUnseen: true})
		}
	}
	for folder, command := range commands {
		data, err := command.Wait()
		if err != nil && refusalIn(err) == nil {
			return a.commandError(err)
		}
		if err != nil || data.NumMessages == nil || data.NumUnseen == nil ||
			a.listings[folder].status != (status{data.UIDValidity, *data.NumMessages, *data.NumUnseen, data.UIDNext}) {
			delete(a.listings, folder)
		}
	}
	return nil
}
