package account

import (
	"testing"

	"github.com/chaff/chaff/internal/mail"
)

func TestFolderRole(t *testing.T) {
	for want, names := range map[Role][]string{
		Junk: {".Junk", ".Junk.Old", ".INBOX.spam", "Junk E-mail", "Junk-1", "SPAM.mbox", "Junk.sbd", "spam-2019.mbox.gz", "[Gmail].Spam",
			".&BCEEPwQwBDw-", "Courrier inde\u0301sirable", ".Courrier ind&AOk-sirable", "迷惑メール",
			"İstenmeyen E-posta", "I\u0307STENMEYEN E-POSTA", ".&ATA-stenmeyen E-posta", "สแปม", "Rämpspost", ".Junk.LearnSpam", ".Junk.Birmingham", ".Quarantine.Spam"},
		Trash:    {".Trash", ".Trash.Junk", "Deleted Messages.mbox", "Gelöschte Elemente", "Кошик", "Elementi eliminati", "Borttagna objekt", "已刪除項目"},
		Sent:     {"sent-mail", "Sent Items", ".Envoy&AOk-s", "Odesláno", "GÖNDERİLMİŞ ÖĞELER", "Boîte d’envoi"},
		Drafts:   {".Drafts", ".Entw&APw-rfe"},
		NotJunk:  {"ham", ".Junk.Not Spam", ".Junk.LearnHam", "learnham", "train_ham", "LearnNotSpam", "MarkAsHam"},
		Suspect:  {"LearnSpam", ".Quarantine", "spam-old.mbox", "SpamAssassin", ".Lists.spam-research", "Junkyard", "Quarantäne", ".Scams.2020"},
		Inbox:    {"INBOX", "Posteingang"},
		Ordinary: {"", ".Archive.2020", "Birmingham", "Scambi", "R&D", "mail.trash.example", "2019"},
	} {
		for _, name := range names {
			if got := FolderRole(name); got != want {
				t.Errorf("%q has role %d, want %d", name, got, want)
			}
		}
	}
}

func TestPolicy(t *testing.T) {
	inbox, junk := Folder{InAccount: true}, Folder{InAccount: true, Role: Junk}
	for _, c := range []struct {
		folder Folder
		state  State
		side   Side
		reason string
	}{
		{inbox, State{}, Kept, ""},
		{inbox, State{Role: Drafts}, Nowhere, "drafts"},
		{inbox, State{Role: Sent}, Sending, "sent mail"},
		{junk, State{Unread: true}, Junked, ""},
		{junk, State{Deleted: true}, Nowhere, "deleted"},
		{Labelled("ham"), State{Role: Junk}, Nowhere, "junk, so not ham"},
		{Labelled("spam"), State{Role: Junk}, Junked, ""},
		{Labelled("sent"), State{Role: Sent}, Kept, ""},
	} {
		if side, reason := (Policy{Learning: true}).Place(c.folder, c.state); side != c.side || reason != c.reason {
			t.Errorf("%+v: got %v, %q", c, side, reason)
		}
	}
}

func TestMaildirState(t *testing.T) {
	for name, want := range map[string]State{
		"1.host,S=10":        {Unread: true},
		"1.TOAST,S=10:2,Sa":  {},
		"1.host;2,ST":        {Deleted: true},
		"1.host!2,Sb":        {},
		"1.host:2,c":         {Unread: true},
		"1.host:2,DS.gz":     {Role: Drafts},
		"1.host\uf0222,S,XT": {},
	} {
		if got := MaildirState(name); got != want {
			t.Errorf("%q: got %+v, want %+v", name, got, want)
		}
	}
}

func parse(header string) *mail.Header {
	var h mail.Header
	h.Parse([]byte(header))
	return &h
}

func TestMboxState(t *testing.T) {
	for header, want := range map[string]State{
		"Subject: a":             {Unread: true},
		"Status: RO":             {},
		"Status: O\nX-Status: D": {Unread: true, Deleted: true},
		"Status: R\nX-Status: Delivered\nX-Keywords: a, $Junk": {},
		"X-Mozilla-Status: 0009":                               {Deleted: true},
		"X-Mozilla-Status: 0001\nX-Mozilla-Status: 0008":       {},
		"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 00200000":  {Deleted: true},
		"X-Mozilla-Status: 0001\nX-Mozilla-Keys: nonjunk   ":   {},
	} {
		if got := MboxState(parse(header)); got != want {
			t.Errorf("%q: got %+v, want %+v", header, got, want)
		}
	}
}

func TestTakeoutState(t *testing.T) {
	for labels, want := range map[string]State{
		"Inbox,Important,Opened":                   {Role: Inbox},
		"Archived,\n Spam,Unread":                  {Role: Junk, Unread: true},
		`"Eggs,Trash,Bacon",Work/Sent`:             {},
		`"Eggs,Spam,Bacon",Inbox`:                  {Role: Suspect},
		"Spam,Trash":                               {Role: Trash},
		"[Imap]/Drafts":                            {Role: Drafts},
		"Odesláno,Nepřečtené":                      {Role: Sent, Unread: true},
		"Gelen Kutusu,Okunmamış":                   {Role: Inbox, Unread: true},
		"Posteingang,Ungelesen":                    {Role: Inbox, Unread: true},
		"=?UTF-8?B?0KHQv9Cw0Lw=?=":                 {Role: Junk},
		"=?UTF-8?Q?Ouvert,Messages_envoy=C3=A9s?=": {Role: Sent},
	} {
		if got, _ := TakeoutState(parse("X-Gmail-Labels: "+labels), &mail.Decoder{}); got != want {
			t.Errorf("%q: got %+v, want %+v", labels, got, want)
		}
	}
}
