//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

const page = "docs/recipes.md"

// A step is a fenced block of the page: a file if the text before it ends in a
// path and a colon, and otherwise commands. A file may be for one version of Dovecot.
type step struct{ dovecot, path, text string }

var headingOrStep = regexp.MustCompile("(?m)^#+ (.+)$|(?:(?:For (2\\.\\d), )?`([/~][^`]*)`:\n\n)?^```.*\n((?s:.*?))^```$")

// readSteps returns the steps under each heading.
func readSteps(path string) map[string][]step {
	steps, heading := map[string][]step{}, ""
	for _, match := range headingOrStep.FindAllStringSubmatch(string(testkit.Must(os.ReadFile(path))), -1) {
		if match[1] != "" {
			heading = match[1]
		} else {
			steps[heading] = append(steps[heading], step{dovecot: match[2], path: match[3], text: match[4]})
		}
	}
	return steps
}

// follow does, as an account, what the page says under each heading.
func (h host) follow(account string, headings ...string) {
	h.Helper()
	steps := readSteps(page)
	for _, heading := range headings {
		if len(steps[heading]) == 0 {
			h.Fatalf("%s has no steps under %q", page, heading)
		}
		for _, s := range steps[heading] {
			switch {
			case s.path == "":
				h.sh(account, s.text)
			case s.dovecot == "" || s.dovecot == h.dovecotVersion():
				h.write(account, s.path, s.text)
			}
		}
	}
}

func TestEveryRecipeIsFollowed(t *testing.T) {
	var source strings.Builder
	for _, path := range testkit.Must(filepath.Glob("*_test.go")) {
		source.Write(testkit.Must(os.ReadFile(path)))
	}
	steps := readSteps("../" + page)
	if len(steps) == 0 {
		t.Fatalf("%s has no steps", page)
	}
	for heading := range steps {
		if !regexp.MustCompile(`follow\(.*` + regexp.QuoteMeta(strconv.Quote(heading))).MatchString(source.String()) {
			t.Errorf("no test follows %q", heading)
		}
	}
}
