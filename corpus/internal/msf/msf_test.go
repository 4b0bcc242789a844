package msf

import (
	"maps"
	"strings"
	"testing"

	"github.com/chaff/chaff/corpus/internal/account"
)

// base is an IMAP folder with a read message, an unread one, and one that is not downloaded.
const base = magic + `
< <(a=c)> // (f=iso-8859-1)
  (80=ns:msg:db:row:scope:msgs:all)(81=subject)(88=flags)(9C=msgOffset)
  (9F=ns:msg:db:row:scope:dbfolderinfo:all)(AE=onlineName)(B7=junkscore)(BA=junkscoreorigin)(BD=storeToken)>
<(80=81)(81=a \) ] } // @\$\${1{@)(82
    =300)(83=Old/Caf$C3$A9 \
\(1\))>
[1:m(^9B=1)]
{1:^80 {(k^96:c)(s=9)} 
  [1(^88^80)(^81^81)(^BD=0)]
  [2(^88=80)(^81=)(^BD^82)]
  [3(^88=1)]}
{2:^80 {(k^97:c)(s=9)2:m } 2 }
{1:^9F {(k^A0:c)(s=9)} [1(^AE^83)(^88=40002004)]}
`

type states = map[string]account.State

var read, unread = account.State{}, account.State{Unread: true}

func committed(changes string) string { return "\n@$${2A{@\n" + changes + "\n@$$}2A}@\n" }

func TestFolder(t *testing.T) {
	for _, text := range []string{base, strings.ReplaceAll(base, "\n", "\r\n")} {
		index, err := Parse([]byte(text))
		if err != nil || index.Name != "Old/Café (1)" || index.Use != account.Junk || !index.OnServer || index.Absent != 1 {
			t.Errorf("got %+v, %v", index, err)
		}
	}
}

func TestFolderWithTwoUses(t *testing.T) {
	for flags, want := range map[string]account.Role{"1204": account.Inbox, "40000104": account.Trash, "604": account.Drafts} {
		if index, err := Parse([]byte(base + "[1:^9F(^88=" + flags + ")]")); err != nil || index.Use != want {
			t.Errorf("the flags %s gave %+v, %v", flags, index, err)
		}
	}
}

func TestChanges(t *testing.T) {
	unchanged, marked := states{"0": read, "300": unread}, "[1:^80(^B7=0)(^BA=plugin)][2:^80(^B7=100)(^BA=plugin)]"
	for name, c := range map[string]struct {
		changes string
		want    states
	}{
		"none":              {committed(""), unchanged},
		"a cell":            {committed("[2:^80(^88=81)]"), states{"0": read, "300": read}},
		"a whole row":       {committed("<(90=7)>[-2:^80(^88=80)(^BD^90)]"), states{"0": read, "7": unread}},
		"a row taken out":   {committed("{1:^80 {(k^96:c)(s=9)} -\n  [-1]}"), states{"300": unread}},
		"taken out by key":  {committed("{1:^80 {(k^96:c)(s=9)} -2 }"), states{"0": read}},
		"the whole table":   {committed("{-1:^80 {(k^96:c)(s=9)} 2 [4(^88=81)(^BD=9)]}"), states{"300": unread, "9": read}},
		"a row moved":       {committed("{1:^80 2 ! 0 }"), unchanged},
		"a thread":          {committed("{-2:^80 {(k^97:c)(s=9)2:m } }"), unchanged},
		"a row in no table": {committed("[-FFFFFFEE:^80(^88=81)(^BD=5)]"), unchanged},
		"struck out":        {committed("[1:^80(^88=200081)]"), states{"0": {Deleted: true}, "300": unread}},
		"an old offset":     {committed("[3:^80(^88=81)(^9C=1ff)]"), states{"0": read, "300": unread, "511": read}},
		"a copy dropped":    {committed("[1:^80(^88=1)]"), states{"300": unread}},
		"the filter":        {committed(marked), states{"0": read, "300": {Unread: true, Marked: account.Junked}}},
		"the user":          {committed("[1:^80(^B7=0)(^BA=user)]"), states{"0": {Marked: account.Kept}, "300": unread}},
		"given up":          {"@$${1{@{-1:^80 [@$$}~~}@" + committed("[2:^80(^88=81)]"), states{"0": read, "300": read}},
	} {
		if index, err := Parse([]byte(base + c.changes)); err != nil || !maps.Equal(index.Messages, c.want) {
			t.Errorf("%s: got %+v, %v; want %v", name, index, err, c.want)
		}
	}
}

func TestChangeThatIsStillBeingWritten(t *testing.T) {
	change := strings.TrimSpace(committed("{-1:^80 {(k^96:c)(s=9)} }"))
	for n := range len(change) {
		if index, err := Parse([]byte(base + change[:n])); err != nil || len(index.Messages) != 2 {
			t.Errorf("after %q, got %+v, %v", change[:n], index, err)
		}
	}
}

func TestDamagedIndexIsRefused(t *testing.T) {
	texts := []string{base + "\x00\x00", base + "text", base + committed("[1:^80(^88")}
	for n := range len(strings.TrimSpace(base)) {
		texts = append(texts, base[:n])
	}
	for _, text := range texts {
		if index, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q gave %+v", text, index)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(base[len(magic):] + committed("{1:^80 -[-1] 2 ! 0}"))
	f.Fuzz(func(t *testing.T, text string) {
		index, err := Parse([]byte(magic + text))
		if (index == nil) == (err == nil) {
			t.Fatalf("got %+v, %v", index, err)
		}
	})
}
