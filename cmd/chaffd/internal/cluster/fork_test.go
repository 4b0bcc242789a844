package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/testkit"
)

// reconciled waits until the hosts have nothing left to publish again.
func reconciled(hosts ...*host) {
	for _, h := range hosts {
		eventually(h.t, "a host has taken the snapshot, and has published all again", func() bool {
			return len(h.kept()) > 0 && len(testkit.Must(filepath.Glob(h.model+keptMark+"*/"+journalName))) == 0
		})
	}
}

func TestTheShorterHistoryIsPublishedAgain(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	winner, loser, twin := startHost(t, r).teach(0, 10), startHost(t, r), startHost(t, r)
	type act struct {
		user, label string
		document    int
	}
	message := func(document int) []byte { return testkit.Message("disputed", document) }
	tell := func(h *host, acts ...act) {
		for _, a := range acts {
			h.tell(a.user, a.label, message(a.document))
		}
	}
	common := []act{{"", "spam", 1}, {"", "spam", 2}, {"", "spam", 3}}
	tell(winner, common...)
	converge(winner.content(), loser, twin)
	winner.halt()
	testkit.Check(t, r.Save(t.Context()).Err())

	tell(loser,
		act{"", "", 1}, act{"", "ham", 2}, // which stand
		act{"", "spam", 4}, act{"", "ham", 4}, // of which the last stands
		act{"eve", "spam", 5},                                // which stands, since the other is about another model
		act{"", "ham", 5}, act{"", "ham", 6}, act{"", "", 7}) // which the other history overrules
	converge(loser.content(), twin)
	loser.halt()
	twin.halt()
	r.kill()
	r.start()

	longer := []act{{"", "", 3}, {"", "spam", 5}, {"", "spam", 6}, {"", "", 6}, {"", "spam", 7}}
	tell(winner.start(), longer...)
	const more = 80 // over which snapshots are written, and the stream is trimmed
	winner.teach(10, 10+more)
	before := winner.now().at.sequence
	reconciled(loser.start(), twin.start())

	want := newHost(t, "").train(0, 10)
	store := want.open()
	replay := func(acts ...act) {
		for _, a := range acts {
			testkit.Must(changeOne(store, a.user, a.label, digestOf(message(a.document))))
		}
	}
	replay(slices.Concat(common, longer)...)
	want.train(10, 10+more)
	again := []act{{"", "ham", 2}, {"", "ham", 4}, {"eve", "spam", 5}, {"", "", 1}}
	replay(again...)
	converge(want.content(), winner, loser, twin)
	if added := loser.now().at.sequence - before; added != uint64(len(again)) {
		t.Errorf("%d entries were published again", added)
	}
}

func TestAHostThatWasOnlyAwayPublishesNothing(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	away, a := startHost(t, r).teach(0, 10), startHost(t, r)
	away.halt()
	a.teach(10, long)
	reconciled(away.start())
	converge(alone(t, 0, long), away, a)
	if at := away.now().at.sequence; at != long {
		t.Errorf("the stream is at %d", at)
	}
}

// history returns a journal with an entry for each mark, from a sequence on.
func history(from uint64, marks string) (j journal) {
	for i, mark := range marks {
		j = append(j, entry{at: position{"origin", string(mark), from + uint64(i)}})
	}
	return j
}

func marksOf(j journal) (marks string) {
	for _, e := range j {
		marks += e.at.mark
	}
	return marks
}

func TestSinceFork(t *testing.T) {
	foreign := journal{{at: position{"elsewhere", "x", 1}}}
	for _, c := range []struct {
		kept, live journal
		want       string
	}{
		{history(1, "abXY"), history(1, "abcde"), "XY cde"},
		{history(1, "XY"), history(1, "abc"), "XY abc"},
		{history(1, "ab"), history(2, "bcd"), " cd"},
		{history(1, "ab"), history(3, "cd"), " cd"},
		{history(1, "aXYZ"), history(3, "cde"), "YZ cde"},
		{history(1, "ab"), nil, " "},
		{foreign, history(1, "ab"), " "},
	} {
		if kept, live := sinceFork(c.kept, c.live); marksOf(kept)+" "+marksOf(live) != c.want {
			t.Errorf("%v and %v gave %q and %q, want %q", c.kept, c.live, marksOf(kept), marksOf(live), c.want)
		}
	}
}

func TestTheJournalSurvivesCrashesAndStaysShort(t *testing.T) {
	h := newHost(t, "")
	files := replica{testkit.Must(server.OpenStore(server.StoreConfig{Model: h.model, MayBeEmpty: true}))}
	record := func(sequence uint64, mark string) journal {
		at := position{"origin", mark, sequence}
		testkit.Check(t, files.record(at, change{}))
		return testkit.Must(files.journal(at))
	}
	whole := history(1, "abc").encode()
	for size := len(history(1, "ab").encode()); size <= len(whole); size++ {
		testkit.Check(t, os.WriteFile(files.journalPath(), whole[:size], 0o600))
		if got := marksOf(record(3, "d")); got != "abd" {
			t.Fatalf("cut at byte %d, the journal became %q", size, got)
		}
	}
	testkit.Check(t, files.replaceJournal(history(1, fmt.Sprintf("%0*d", 2*journalLength-1, 0))))
	if j := record(2*journalLength, "e"); len(j) != journalLength+1 || j[journalLength].at.mark != "e" {
		t.Errorf("the journal has %d entries", len(j))
	}
}
