package imap

import (
	"fmt"
	"slices"
	"strings"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/corpus"
)

const inbox = "INBOX"

// Folders returns the user's own folders that hold mail, in order of name.
func (a *Account) Folders() (folders []corpus.Folder, err error) {
	err = a.ask(func() error {
		caps := a.client.Caps()
		var options *goimap.ListOptions
		if caps.Has(goimap.CapSpecialUse) && caps.Has(goimap.CapListExtended) {
			options = &goimap.ListOptions{ReturnSpecialUse: true}
		}
		listed, err := a.client.List("", "*", options).Collect()
		if err != nil {
			return a.commandError(err)
		}
		foreign, err := a.foreignPrefixes()
		folders = nil
		for _, l := range listed {
			isForeign := slices.ContainsFunc(foreign, func(prefix string) bool { return strings.HasPrefix(l.Mailbox+string(l.Delim), prefix) })
			if f, holdsMail := folderOf(l, caps.Has("X-GM-EXT-1")); holdsMail && !isForeign {
				folders = append(folders, f)
			}
		}
		if err != nil {
			return err
		}
		// A status does not show every change of flags, and in these folders all matter.
		for _, folder := range [...]string{inbox, a.junk, a.selected.folder} {
			delete(a.listings, folder)
		}
		return a.dropStaleListings()
	})
	slices.SortFunc(folders, func(a, b corpus.Folder) int { return strings.Compare(a.Name, b.Name) })
	if err == nil && a.Junk != "" {
		folders, err = withJunk(folders, a.Junk)
	}
	a.junk = corpus.JunkFolder(folders)
	return folders, err
}

// foreignPrefixes returns how the names of shared folders and other users' begin.
func (a *Account) foreignPrefixes() (prefixes []string, err error) {
	if !a.client.Caps().Has(goimap.CapNamespace) {
		return nil, nil
	}
	spaces, err := a.client.Namespace().Wait()
	if err != nil {
		return nil, a.commandError(err)
	}
	for _, space := range slices.Concat(spaces.Other, spaces.Shared) {
		if space.Prefix != "" {
			prefixes = append(prefixes, space.Prefix)
		}
	}
	return prefixes, nil
}

// folderOf describes a listed folder. One that only shows other folders' mail holds
// none, but Gmail keeps archived mail nowhere else than in the folder of all mail.
func folderOf(l *goimap.ListData, isGmail bool) (f corpus.Folder, holdsMail bool) {
	f = corpus.Folder{Name: l.Mailbox, Path: []string{l.Mailbox}}
	if l.Delim != 0 {
		f.Path = strings.Split(l.Mailbox, string(l.Delim))
	}
	for _, attribute := range l.Attrs {
		switch attribute {
		case goimap.MailboxAttrNoSelect, goimap.MailboxAttrNonExistent, goimap.MailboxAttrFlagged, goimap.MailboxAttrImportant:
			return f, false
		case goimap.MailboxAttrJunk, goimap.MailboxAttrTrash, goimap.MailboxAttrDrafts, goimap.MailboxAttrSent, goimap.MailboxAttrAll:
			f.Use = string(attribute[1:])
		}
	}
	if f.Name == inbox {
		f.Use = corpus.UseInbox
	}
	return f, f.Use != corpus.UseAll || isGmail
}

// withJunk makes the named folder the one for junk.
func withJunk(folders []corpus.Folder, name string) ([]corpus.Folder, error) {
	i := slices.IndexFunc(folders, func(f corpus.Folder) bool { return strings.EqualFold(f.Name, name) && f.Name != inbox })
	if i < 0 {
		var names []string
		for _, f := range folders {
			names = append(names, f.Name)
		}
		return nil, fmt.Errorf("%q cannot be the junk folder: choose one of %q, other than the inbox", name, names)
	}
	junk := folders[i]
	junk.Use = corpus.UseJunk
	return slices.Insert(slices.Delete(folders, i, i+1), 0, junk), nil // the first is the one that gets the spam
}
