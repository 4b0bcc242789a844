// Package docs holds the manual, and the tests that run its examples. Those of
// recipes.md are run by package integration.
package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

var (
	codeBlock = regexp.MustCompile("(?s)\n```(sh|go)\n(.*?)```")
	step      = regexp.MustCompile("(?s)\n```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?") // commands, and what they print
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^a-z0-9 -]`)
)

func read(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// snippet completes the README's few lines of Go.
const snippet = `package main
import ("fmt"; "log"; "os"; "github.com/chaff/chaff/classifier/spam"; "github.com/chaff/chaff/models")
func main() {
%s
}`

// home returns a folder with what the examples take a user to have.
func home(t *testing.T) string {
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	files := map[string]string{"missed.eml": read("../examples/new/phish.eml"), "tickets.csv": read("../examples/tickets.csv")}
	for i := range 12 {
		files[fmt.Sprintf("Maildir/cur/%d:2,S", i)] = string(testkit.Message("ham", i))
		files[fmt.Sprintf("Maildir/.Junk/cur/%d:2,S", i)] = string(testkit.Message("spam", i))
	}
	for name, text := range files {
		testkit.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		testkit.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// install builds chaff into dir, and returns a shell that has dir as its home and on its path.
func install(t *testing.T, dir string) (shell func(script string) string) {
	run(t, exec.Command("go", "build", "-o", dir, "../cmd/chaff"))
	return func(script string) string {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + dir + ":" + os.Getenv("PATH")}
		return run(t, cmd)
	}
}

// A tutorial's commands run in one shell. Each block of them must print the text block
// after it, in which "..." stands for anything, or nothing if there is none.
func TestTutorialsShowRealOutput(t *testing.T) {
	const separator = "=== end of step ==="
	shell := install(t, home(t))
	for _, page := range []string{"tutorial-mail.md", "tutorial-text.md"} {
		text := read(page)
		steps := step.FindAllStringSubmatch(text, -1)
		var script strings.Builder
		for _, s := range steps {
			fmt.Fprintf(&script, "%secho %s\n", s[1], separator)
			text = strings.Replace(text, s[0], "", 1)
		}
		if len(steps) == 0 || strings.Contains(text, "```") {
			t.Fatalf("%s has no steps, or a block that belongs to none", page)
		}
		printed := strings.Split(shell(script.String()), separator+"\n")
		for i, s := range steps {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(s[2]), regexp.QuoteMeta("..."), ".*")
			if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(printed[i]) {
				t.Errorf("%s:\n%sprints\n%sbut the page shows\n%s", page, s[1], printed[i], s[2])
			}
		}
	}
}

func TestExamplesRun(t *testing.T) {
	dir := home(t)
	shell := install(t, dir)
	for _, page := range []string{"../README.md", "commands.md", "accounts.md", "models.md", "measuring.md", "library.md"} {
		text, ran := read(page), 0
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			switch code := block[2]; {
			case block[1] == "go":
				if !strings.HasPrefix(code, "package") {
					code = fmt.Sprintf(snippet, code)
				}
				testkit.Check(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(code), 0o600))
				run(t, exec.Command("go", "build", "-o", filepath.Join(dir, "example"), filepath.Join(dir, "main.go")))
				if out := shell("example < missed.eml"); !strings.Contains(out, "spam\n") && !strings.HasPrefix(out, "access ") {
					t.Errorf("a program in %s prints %q", page, out)
				}
			case strings.HasPrefix(code, "go run"): // the main job, whose verdicts the page shows
				for line := range strings.Lines(shell(strings.ReplaceAll(code, "go run ./cmd/chaff", "chaff"))) {
					if f := strings.Fields(line); len(f) == 3 && !regexp.MustCompile(`\n`+f[0]+`\s+\S+\s+`+f[2]+`\n`).MatchString(text) {
						t.Errorf("%s does not show %q", page, line)
					}
				}
			case strings.HasPrefix(code, "go "), strings.Contains(code, "imaps://"): // installing, these tests, and those of corpus/imap
				continue
			default:
				shell(code)
			}
			ran++
		}
		if ran == 0 {
			t.Errorf("%s has no examples", page)
		}
	}
}

func TestTheWatchUnitTakesWhatItsPageSets(t *testing.T) {
	page := read("imap.md")
	start := regexp.MustCompile(`(?m)^ExecStart=.*`).FindString(read("../packaging/chaff-watch.service"))
	for _, word := range []string{"${CHAFF_ACCOUNT}", "${CHAFF_LOGIN}", "$CHAFF_OPTIONS"} { // only the last is split
		if !strings.Contains(start, " "+word) || !strings.Contains(page, "\n"+strings.Trim(word, "${}")+"=") {
			t.Errorf("imap.md does not set %s, or it is not in %q", word, start)
		}
	}
}

// Cron gives a job little but HOME, and a PATH without ~/go/bin.
func TestTheNightlyCrontabLineRuns(t *testing.T) {
	dir := home(t)
	install(t, filepath.Join(dir, "go", "bin")+"/")
	job := regexp.MustCompile("\n```crontab\n(?:\\S+ ){5}(.*)\n").FindStringSubmatch(read("accounts.md"))
	if job == nil {
		t.Fatal("accounts.md has no crontab line")
	}
	cmd := exec.Command("sh", "-c", job[1])
	cmd.Env = []string{"HOME=" + dir, "PATH=/usr/bin:/bin"}
	if out := run(t, cmd); out != "" {
		t.Errorf("cron would mail this each night:\n%s", out)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(testkit.Must(filepath.Glob("*.md")), "../README.md", "../CHANGELOG.md") {
		for _, match := range link.FindAllStringSubmatch(read(page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(target)
			found := err == nil && match[2] == ""
			if err == nil && !found {
				for _, h := range heading.FindAllStringSubmatch(read(target), -1) {
					found = found || strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
				}
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
		if filepath.Dir(page) == "." && !strings.Contains(read("../README.md"), "(docs/"+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}
