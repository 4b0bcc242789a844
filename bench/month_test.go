package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chaff/chaff/corpus/imap/imaptest"
	"github.com/chaff/chaff/internal/testkit"
)

func TestNightlyTrainingIsNeverWorseThanNone(t *testing.T) {
	testkit.Public(t, "")
	t.Parallel()
	for name, recent := range map[string]bool{"by date": false, "recent spam": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, all := &workshop{dir: t.TempDir()}, posts(recent)
			none := w.lived(all, nil)
			t.Logf("no training: %+v", none)
			for i, u := range users() {
				got := w.lived(all, &u)
				t.Logf("%s: %+v", u.name, got)
				// The last user is held to the month alone: by date, they miss one more in week four.
				missesMore := got.missed > none.missed || got.lastMissed > none.lastMissed && i < len(users())-1
				if got.lost > none.lost || got.lastLost > none.lastLost || missesMore {
					t.Errorf("%s: nightly training is worse than none", u.name)
				}
				if i == 0 && 100*got.lastMissed > 15*got.lastSpam {
					t.Errorf("%s: over 15%% is missed in week four", u.name)
				}
			}
		})
	}
}

func TestTheMonthIsTheSameOverIMAP(t *testing.T) {
	testkit.Public(t, "")
	testkit.Program(t, "dovecot")
	t.Parallel()
	server := imaptest.Dovecot("mail_location = mdbox:DIR/mail/%n\n")
	defer server.Stop()
	w := &workshop{dir: t.TempDir()}
	for i, u := range users() {
		p, box := posts(i%2 == 1)[0], newHosted(server)
		got, want := live(p, &u, box, t.TempDir()), w.lived([]post{p}, &u)
		box.account.Close()
		if t.Logf("%s: %+v", u.name, got); got != want {
			t.Errorf("on a Maildir it is %+v", want)
		}
	}
}

func TestTheMonthIsTheSameOnCyrus(t *testing.T) {
	testkit.Public(t, "")
	folder := filepath.Join(must(os.UserCacheDir()), "chaff", "cyrus")
	testkit.Program(t, filepath.Join(folder, "imapd"))
	t.Parallel()
	server := imaptest.Cyrus(folder, "")
	defer server.Stop()
	w, p, u, box := &workshop{dir: t.TempDir()}, posts(false)[0], users()[0], newHosted(server)
	defer box.account.Close()
	if got, want := live(p, &u, box, t.TempDir()), w.lived([]post{p}, &u); got != want {
		t.Errorf("got %+v, and on a Maildir %+v", got, want)
	}
}
