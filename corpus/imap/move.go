package imap

import (
	goimap "github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/corpus"
)

// move moves a message to a folder. It is never repeated blindly: after an error, the
// next look at the account shows how far it got.
//
// Without MOVE, the original is marked as deleted only once the server has confirmed
// the copy. It is expunged only by its UID, since a plain EXPUNGE would also take what
// other clients have marked. So without UIDPLUS too, it stays marked until they expunge.
func (a *Account) move(f corpus.Filing, to string) error {
	if err := a.ask(func() error { return a.reopen(f.Stored, true) }); err != nil {
		return err
	}
	delete(a.listings, f.Folder)
	delete(a.listings, to)
	uid, caps := goimap.UIDSetNum(goimap.UID(f.UID)), a.client.Caps()
	var err error
	switch {
	case f.Copied:
	case caps.Has(goimap.CapMove): // without which the library's Move can lose mail
		_, err = a.client.Move(uid, to).Wait()
		return a.commandError(err)
	default:
		_, err = a.client.Copy(uid, to).Wait()
	}
	if err == nil {
		err = a.client.Store(uid, &goimap.StoreFlags{Op: goimap.StoreFlagsAdd, Silent: true, Flags: []goimap.Flag{goimap.FlagDeleted}}, nil).Close()
	}
	if err == nil && caps.Has(goimap.CapUIDPlus) {
		err = a.client.UIDExpunge(uid).Close()
	}
	return a.commandError(err)
}
