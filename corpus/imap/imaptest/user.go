//go:build unix

package imaptest

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/chaff/chaff/internal/testkit"
)

// A User is a new account, and a mail program that is logged in to it.
type User struct {
	*imapclient.Client
	Username string
}

// NewUser returns one who has these folders, and an inbox.
func (s *Server) NewUser(folders ...string) User {
	u := User{testkit.Must(imapclient.DialInsecure(s.Address(), nil)), fmt.Sprint("user", s.users.Add(1))}
	check(u.Login(u.Username, Password).Wait())
	for _, folder := range folders {
		check(u.Create(folder, nil).Wait())
	}
	return u
}

// URL returns the account's address on a port of this machine.
func (u User) URL(port int) string { return fmt.Sprintf("imap://%s@127.0.0.1:%d", u.Username, port) }

// Deliver puts a message in a folder, and returns its UID if the server tells it.
func (u User) Deliver(folder string, message []byte, arrived time.Time, flags ...imap.Flag) imap.UID {
	message = bytes.ReplaceAll(bytes.ReplaceAll(message, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	command := u.Append(folder, int64(len(message)), &imap.AppendOptions{Flags: flags, Time: arrived})
	testkit.Must(command.Write(message))
	check(command.Close())
	return testkit.Must(command.Wait()).UID
}

// Open selects a folder, unless it is selected.
func (u User) Open(folder string) {
	if box := u.Mailbox(); box == nil || box.Name != folder {
		testkit.Must(u.Select(folder, nil).Wait())
	}
	check(u.Noop().Wait())
}

// Flag sets a flag of a message.
func (u User) Flag(folder string, uid imap.UID, flag imap.Flag) {
	u.Open(folder)
	check(u.Store(imap.UIDSetNum(uid), &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{flag}}, nil).Close())
}

// Remove deletes a message for good.
func (u User) Remove(folder string, uid imap.UID) {
	u.Flag(folder, uid, imap.FlagDeleted)
	check(u.UIDExpunge(imap.UIDSetNum(uid)).Close())
}

// Drag moves a message, and returns its new UID.
func (u User) Drag(from string, uid imap.UID, to string) imap.UID {
	u.Open(from)
	uids, _ := testkit.Must(u.Copy(imap.UIDSetNum(uid), to).Wait()).DestUIDs.Nums()
	u.Remove(from, uid)
	return uids[0]
}

// A Message is one in a folder.
type Message struct {
	UID           imap.UID
	Read, Deleted bool
	Data          []byte // with LF for CRLF
}

// Messages returns all that a folder holds.
func (u User) Messages(folder string) (messages []Message) {
	if testkit.Must(u.Select(folder, nil).Wait()).NumMessages == 0 {
		return nil
	}
	whole := &imap.FetchItemBodySection{Peek: true}
	all := imap.UIDSet{{Start: 1}} // 1:*
	for _, m := range testkit.Must(u.Fetch(all, &imap.FetchOptions{Flags: true, BodySection: []*imap.FetchItemBodySection{whole}}).Collect()) {
		data := bytes.ReplaceAll(m.FindBodySection(whole), []byte("\r\n"), []byte("\n"))
		messages = append(messages, Message{m.UID, slices.Contains(m.Flags, imap.FlagSeen), slices.Contains(m.Flags, imap.FlagDeleted), data})
	}
	return messages
}
