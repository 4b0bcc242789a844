package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chaff/chaff/classifier"
	stamp "github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/models"
)

// This file simulates four weeks of one mail account. Each day chaff stamps the new
// mail, a rule files its spam, the user acts, and at night chaff trains on the account.

const (
	monthDays     = 28
	dailyRecent   = 10 // spam a day, where it is today's
	hamLeftUnread = 0.15
)

// The folders.
const inbox, junk, nowhere = "INBOX", "Junk", ""

// A letter is a message in the account.
type letter struct {
	truth   string
	data    []byte
	arrived time.Time
	folder  string
	read    bool
	name    string // under which the mailbox keeps it
}

// A mailbox is the account's store.
type mailbox interface {
	// put delivers a letter, marks it read, moves it, or moves it to nowhere.
	put(l *letter, folder string, read bool)
	source() corpus.Source
}

// A user acts on a letter on the day that it came or on the next, and then each day
// until they leave it as it is.
type user struct {
	name string
	act  func(l *letter) (folder string, read bool)
}

func users() []user {
	missed := func(l *letter) bool { return l.truth != ham && l.folder == inbox }
	return []user{
		{"Moves every mistake", func(l *letter) (string, bool) {
			if l.truth == ham {
				return inbox, true
			}
			return junk, false
		}},
		{"Deletes missed spam, never opens Junk", func(l *letter) (string, bool) {
			if missed(l) {
				return nowhere, true
			}
			return l.folder, l.folder == inbox
		}},
		{"Leaves missed spam unread", func(l *letter) (string, bool) { return l.folder, l.folder == inbox && !missed(l) }},
		{"Deletes all that they have read", func(l *letter) (string, bool) {
			if l.folder == inbox {
				return nowhere, true
			}
			return l.folder, false
		}},
		{"The same, a day after reading", func(l *letter) (string, bool) {
			if l.read {
				return nowhere, true
			}
			return l.folder, l.folder == inbox
		}},
	}
}

// A post is the mail of a simulation: what is there at the start, and each day's.
type post struct {
	first []corpus.Document
	days  [monthDays][]corpus.Document
}

func byDate(docs []corpus.Document) []corpus.Document {
	dates := map[string]time.Time{}
	for _, d := range docs {
		dates[d.Source] = d.Date()
	}
	slices.SortStableFunc(docs, func(a, b corpus.Document) int { return dates[a.Source].Compare(dates[b.Source]) })
	return docs
}

// posts returns two months of SpamAssassin, as its mail came, after all that came
// before. If recent, their spam is today's, and so of kinds that are new to the model.
func posts(recent bool) (all []post) {
	docs := byDate(load("spamassassin/index"))
	fresh := byDate(only(spam, slices.Concat(load("today/index-server"), load("today/index-narrow"), load("today/index-familiar"))))
	fresh = fresh[len(fresh)-2*monthDays*dailyRecent:]
	for _, start := range []time.Time{time.Date(2002, 8, 19, 0, 0, 0, 0, time.UTC), time.Date(2002, 9, 2, 0, 0, 0, 0, time.UTC)} {
		var p post
		for _, d := range docs {
			switch day := int(d.Date().Sub(start).Hours() / 24); {
			case d.Date().Before(start):
				p.first = append(p.first, d)
			case day < monthDays && (d.Label == ham || !recent):
				p.days[day] = append(p.days[day], d)
			}
		}
		for day := 0; recent && day < monthDays; day++ {
			p.days[day], fresh = append(p.days[day], fresh[:dailyRecent]...), fresh[dailyRecent:]
		}
		all = append(all, p)
	}
	return all
}

// A tally counts mistakes: in the whole month, and in its fourth week.
type tally struct{ lost, missed, lastLost, lastMissed, lastSpam int }

func (t tally) plus(u tally) tally {
	return tally{t.lost + u.lost, t.missed + u.missed, t.lastLost + u.lastLost, t.lastMissed + u.lastMissed, t.lastSpam + u.lastSpam}
}

// live simulates a month, with a model in the given folder. Without a user there is
// no training after the first.
func live(p post, u *user, box mailbox, folder string) (t tally) {
	path, now := filepath.Join(folder, "model.chaff"), time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC)
	train := func() { must(corpus.TrainWith(path, classifier.Settings{}, corpus.Options{Now: now}, box.source())) }
	for _, d := range p.first {
		box.put(&letter{data: withoutEnvelope(d.Data), arrived: now.AddDate(0, -1, 0)}, map[string]string{ham: inbox, spam: junk}[d.Label], true)
	}
	train()
	model := must(models.Open(path))
	defer func() { check(model.Close()) }()

	random := rand.New(rand.NewPCG(1, 2))
	var waiting []*letter
	for day, docs := range p.days {
		due := waiting
		waiting = nil
		for _, d := range docs {
			var stamped bytes.Buffer
			caught := must(stamp.Filter(&stamped, bytes.NewReader(withoutEnvelope(d.Data)), model, stamp.Full)).IsSpam()
			t = t.plus(mistake(d.Label == ham, caught, day))
			l := &letter{truth: d.Label, data: stamped.Bytes(), arrived: now.Add(9 * time.Hour)}
			box.put(l, map[bool]string{false: inbox, true: junk}[caught], false)
			switch chance := random.Float64(); {
			case chance < hamLeftUnread && d.Label == ham && !caught:
			case chance < 0.5:
				waiting = append(waiting, l)
			default:
				due = append(due, l)
			}
		}
		now = now.AddDate(0, 0, 1)
		if u != nil {
			for _, l := range due {
				if folder, read := u.act(l); folder != l.folder || read != l.read {
					box.put(l, folder, read)
					if folder != nowhere {
						waiting = append(waiting, l)
					}
				}
			}
			train()
		}
	}
	return t
}

func mistake(isHam, caught bool, day int) (t tally) {
	switch {
	case isHam && caught:
		t.lost = 1
	case !isHam && !caught:
		t.missed = 1
	}
	if day >= monthDays-7 {
		t.lastLost, t.lastMissed = t.lost, t.missed
		if !isHam {
			t.lastSpam = 1
		}
	}
	return t
}

// A maildir is a mailbox on disk.
type maildir struct {
	root  string
	count int
}

func newMaildir(root string) *maildir {
	for _, folder := range []string{"cur", "new", ".Junk/cur"} {
		check(os.MkdirAll(filepath.Join(root, folder), 0o700))
	}
	return &maildir{root: root}
}

func (m *maildir) source() corpus.Source { return corpus.Source{Path: m.root} }

func (m *maildir) put(l *letter, folder string, read bool) {
	path := func() string {
		return filepath.Join(m.root, map[string]string{inbox: "cur", junk: ".Junk/cur"}[l.folder], l.name+map[bool]string{false: ":2,", true: ":2,S"}[l.read])
	}
	old := path()
	l.folder, l.read = folder, read
	switch {
	case l.name == "":
		m.count++
		l.name = fmt.Sprintf("%d.%06d.bench", l.arrived.Unix(), m.count)
		check(os.WriteFile(path(), l.data, 0o600))
		check(os.Chtimes(path(), l.arrived, l.arrived))
	case folder == nowhere:
		check(os.Remove(old))
	default:
		check(os.Rename(old, path()))
	}
}

// lived returns the mistakes of a user in all the posts, with accounts in Maildirs.
func (w *workshop) lived(all []post, u *user) (t tally) {
	for _, p := range all {
		folder := must(os.MkdirTemp(w.dir, "month-"))
		t = t.plus(live(p, u, newMaildir(filepath.Join(folder, "Maildir")), folder))
		check(os.RemoveAll(folder))
	}
	return t
}

func month(w *workshop) {
	old, recent := posts(false), posts(true)
	heading("Ham lost / spam missed", "Month", "Week four", "Month, recent spam", "Week four, recent spam")
	show := func(name string, u *user) {
		cells := []string{name}
		for _, t := range []tally{w.lived(old, u), w.lived(recent, u)} {
			cells = append(cells, fmt.Sprintf("%d / %d", t.lost, t.missed), fmt.Sprintf("%d / %d of %d", t.lastLost, t.lastMissed, t.lastSpam))
		}
		row(cells...)
	}
	show("No nightly training", nil)
	for _, u := range users() {
		show(u.name, &u)
	}
}
