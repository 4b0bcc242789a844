// Package msf reads the index that Thunderbird keeps beside each mail folder. It
// alone says which messages an IMAP folder's file still holds, and which are read.
package msf

import (
	"errors"
	"strconv"

	"github.com/chaff/chaff/corpus/internal/account"
)

// An Index describes one folder.
type Index struct {
	// Name is the folder's own, which its file has only if it is short and plain. On a
	// server it is the whole path, with slashes, as the server spells it.
	Name     string
	OnServer bool
	// Use is what Thunderbird takes the folder for, by its settings or the server's word.
	Use account.Role

	// Messages are by their place in the store: the offset in an mbox, in decimal, or
	// the name of a file in a maildir.
	Messages map[string]account.State
	// Absent counts the messages of an IMAP folder that have not been downloaded.
	Absent int
}

// The columns that are read.
const (
	flagsColumn = iota
	tokenColumn
	offsetColumn
	scoreColumn
	originColumn
	serverNameColumn
	localNameColumn
)

var columnNames = [...]string{
	flagsColumn: "flags", tokenColumn: "storeToken", offsetColumn: "msgOffset", scoreColumn: "junkscore",
	originColumn: "junkscoreorigin", serverNameColumn: "onlineName", localNameColumn: "folderName",
}

// In each scope, mainTable lists the rows that are in use.
const (
	mainTable    = 1
	messageScope = "ns:msg:db:row:scope:msgs:all"
	folderScope  = "ns:msg:db:row:scope:dbfolderinfo:all"
)

// The bits of a folder's flags.
const (
	trashFolder     = 0x100
	sentFolder      = 0x200
	draftsFolder    = 0x400
	outboxFolder    = 0x800
	inboxFolder     = 0x1000
	imapFolder      = 0x2000
	templatesFolder = 0x400000
	junkFolder      = 0x40000000
)

// downloaded is the bit of a message's flags that says it is in the store of an IMAP folder.
const downloaded = 0x80

// Parse reads an index. It leaves out a change that is still being written.
func Parse(file []byte) (*Index, error) {
	db, err := parseMork(string(file))
	if err != nil {
		return nil, err
	}
	folder, ok := db.rows[key{folderScope, 1}]
	if !ok {
		return nil, errors.New("it describes no folder")
	}
	index := &Index{Name: folder[localNameColumn], Use: folder.use(), Messages: map[string]account.State{}}
	index.OnServer = folder.flags()&imapFolder != 0 || folder[serverNameColumn] != ""
	if index.OnServer {
		index.Name = folder[serverNameColumn]
	}
	for k := range db.tables[key{messageScope, mainTable}] {
		message := db.rows[k]
		switch state := message.state(); {
		case message.place() != "" && (!index.OnServer || message.flags()&downloaded != 0):
			index.Messages[message.place()] = state
		case index.OnServer && !state.Deleted:
			index.Absent++
		}
	}
	return index, nil
}

func (r row) flags() uint64 {
	flags, _ := strconv.ParseUint(r[flagsColumn], 16, 32) // a row may have none
	return flags
}

// use returns a folder's role. One folder may have several uses, as when junk is sent
// to the trash, or sent mail is kept in the inbox.
func (r row) use() account.Role {
	switch flags := r.flags(); {
	case flags&inboxFolder != 0:
		return account.Inbox
	case flags&trashFolder != 0:
		return account.Trash
	case flags&junkFolder != 0:
		return account.Junk
	case flags&(draftsFolder|templatesFolder) != 0:
		return account.Drafts
	case flags&(sentFolder|outboxFolder) != 0:
		return account.Sent
	}
	return account.Ordinary
}

// place returns a message's key in Index.Messages. Old indexes have only an offset, in hex.
func (r row) place() string {
	offset, err := strconv.ParseUint(r[offsetColumn], 16, 64)
	if r[tokenColumn] != "" || err != nil {
		return r[tokenColumn]
	}
	return strconv.FormatUint(offset, 10)
}

func (r row) state() account.State {
	s := account.MozillaState(r.flags())
	switch {
	case r[scoreColumn] == "100":
		s.Marked = account.Junked
	case r[scoreColumn] == "0" && r[originColumn] == "user": // the filter gives 0 to all that it misses
		s.Marked = account.Kept
	}
	return s
}
