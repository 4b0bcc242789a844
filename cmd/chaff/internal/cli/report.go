package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/eval"
)

const day = 24 * time.Hour

type reporter struct {
	modelFlags
	remote remoteFlags
	since  time.Time
	asJSON bool
	html   string
}

func reportCommand() *cli.Command {
	r := reporter{since: time.Now().Add(-7 * day)}
	return &cli.Command{
		Usage:     "show how filtering has gone in a mail account, and what in junk to check",
		UsageText: "chaff report [--since 7d] [--json] [--html FILE] ACCOUNT",
		Description: `Compares what chaff said of each message, by its stamp or when it first saw it,
with where the message lies now. Then it lists the doubtful mail in the junk
folder. It changes nothing.

Examples:
   chaff report ~/Maildir
   chaff report ~/Maildir --since 30d --html report.html`,
		Flags: append(slices.Concat(r.flags(), r.remote.flags()),
			valueFlag("since", "the `PERIOD` to cover, such as 12h, 7d (the default) or 4w, or its first day as 2027-01-31", func(value string) (err error) {
				r.since, err = parseSince(value)
				return err
			}),
			boolFlag("json", "print JSON", &r.asJSON),
			stringFlag("html", "also write a page to `FILE`, or with - print that alone", &r.html),
		),
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1); err != nil {
				return err
			}
			account, err := r.remote.withServers(corpus.Source{Path: c.Args().First()})
			if err != nil {
				return err
			}
			return r.run(account[0])
		},
	}
}

func parseSince(value string) (time.Time, error) {
	if date, err := time.ParseInLocation(time.DateOnly, value, time.Local); err == nil {
		return date, nil
	}
	end := max(0, len(value)-1)
	n, err := strconv.ParseUint(value[:end], 10, 32)
	hours := map[string]int64{"h": 1, "d": 24, "w": 7 * 24}[strings.ToLower(value[end:])]
	if err != nil || hours == 0 {
		return time.Time{}, errors.New("give hours, days or weeks, such as 12h, 7d or 4w, or a date such as 2027-01-31")
	}
	return time.Unix(max(0, time.Now().Unix()-int64(n)*hours*3600), 0), nil
}

func (r *reporter) run(account corpus.Source) error {
	path, isNamed, err := program.ModelPath(r.model)
	if err == nil {
		err = checkOutput(r.html, r.model, account)
	}
	if err != nil {
		return err
	}
	file, err := r.open()
	if err != nil && (isNamed || !errors.Is(err, fs.ErrNotExist)) { // stamps alone make a report
		return err
	}
	arrivals, err := corpus.Arrivals(path, file, account, r.since, corpus.Options{Warned: warnWithFlags})
	if err != nil {
		return err
	}
	review := eval.NewReview(arrivals, r.since)
	switch err := writeOutput(r.html, review.WriteReport); {
	case err != nil || r.html == "-":
		return err
	case r.asJSON:
		return printJSON(review)
	}
	return printLines(reviewLines(review)...)
}

func reviewLines(r eval.Review) []string {
	lines := []string{r.Summary(), r.Caveat(), ""}
	for _, f := range r.Figures() {
		figure := f.String() + " " + f.Meaning
		if f.Total == 0 {
			figure = "no mail to count yet"
		}
		lines = append(lines, fmt.Sprintf("%-8s %s", f.Name, figure))
	}
	lines = append(append(lines, "Ranges are 95% credible intervals."), r.Notes()...)
	lines = append(lines, "", r.Advice())
	for _, a := range r.Doubtful {
		lines = append(lines, "",
			fmt.Sprintf("  %s, score %.1f: %s", a.Arrived.Format("Jan 2 15:04"), a.Score, printable(a.Source)),
			"  From:    "+printable(a.From), "  Subject: "+printable(a.Subject))
	}
	return lines
}
