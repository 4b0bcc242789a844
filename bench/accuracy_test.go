package main

import (
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

// The limits guard against getting worse. docs/accuracy.md has the figures.
func TestMailTrials(t *testing.T) {
	testkit.Public(t, "")
	limits := map[string]outcome{
		"SpamAssassin online":                {area: 0.045, lost: 2, missed: 250},
		"Enron 1 online":                     {area: 0.12, lost: 1, missed: 544},
		"Enron 2 online":                     {area: 0.04, lost: 0, missed: 448},
		"Enron 3 online":                     {area: 0.04, lost: 0, missed: 560},
		"Today's server online":              {area: 1.2, lost: 0.4, missed: 80},
		"Unfamiliar ham":                     {area: 0.7, lost: 6, missed: 351 - 313},
		"Hard ham":                           {area: 4, lost: 3, missed: 270},
		"Another mailbox's ham":              {area: 25, lost: 20, missed: 50},
		"Train, then test":                   {area: 0.021, lost: 0, missed: 106},
		"Padding":                            {area: 0.05, lost: 0, missed: 150},
		"Little data":                        {area: 1.44, lost: 0, missed: 550},
		"Wrong labels":                       {area: 0.3, lost: 0, missed: 130},
		"New host":                           {area: 0.021, lost: 0, missed: 92},
		"Only 20 ham":                        {area: 1, lost: 0, missed: 700},
		"All ham, then all spam":             {area: 0.03, lost: 0, missed: 106},
		"500, then wrong or unsure verdicts": {area: 0.1, lost: 1, missed: 400},
		"500, then only misfiled mail":       {area: 0.1, lost: 3.4, missed: 240},
	}
	for _, trial := range mailTrials() {
		t.Run(trial.name, func(t *testing.T) {
			t.Parallel()
			got, limit := trial.run(defaultChaff), limits[trial.name]
			if t.Log(got); got.area > limit.area || got.lost > limit.lost+1e-9 || got.missed > limit.missed {
				t.Errorf("the limit is %v", limit)
			}
		})
	}
}

func TestDisguisesCostLittle(t *testing.T) {
	testkit.Public(t, "")
	names, percents := caught()
	for i, name := range names {
		if t.Logf("%s: %.1f", name, percents[i]); percents[i] < percents[0]-2 {
			t.Errorf("%s costs over 2 points", name)
		}
	}
}

func TestPaddingCostsLittle(t *testing.T) {
	testkit.Public(t, "")
	t.Parallel()
	caught, lost := padded(defaultChaff())
	for i, trick := range tricks() {
		if t.Logf("%s: %.1f", trick.name, caught[i]); caught[i] < 75 {
			t.Errorf("%s leaves under 75%% caught", trick.name)
		}
	}
	for i, most := range []float64{8, 0, 1, 0} {
		if t.Logf("%s: %v", lookAlikes()[i].name, lost[i]); lost[i] > most {
			t.Errorf("%s loses over %v ham", lookAlikes()[i].name, most)
		}
	}
}

func TestCorrectionsHold(t *testing.T) {
	testkit.Public(t, "")
	for _, index := range []string{"spamassassin/index", "enron2/index"} {
		held, corrections := holding(index)
		if t.Logf("%s: %d of %d", index, held, corrections); corrections == 0 || 100*held < 97*corrections {
			t.Fail()
		}
	}
}

func TestACappedModelStillRanksWell(t *testing.T) {
	testkit.Public(t, "")
	got := capped()
	if t.Log(got); got.area >= 0.111 {
		t.Fail()
	}
}

func TestOutcome(t *testing.T) {
	// Of four pairs, one is in the wrong order and one is tied.
	got := outcomeOf([]judgement{{3, spam, spam}, {2, spam, ham}, {1, ham, spam}, {1, ham, ham}})
	if want := (outcome{area: 37.5, lost: 1, missed: 1, ham: 2, spam: 2}); got != want {
		t.Errorf("got %+v", got)
	}
}
