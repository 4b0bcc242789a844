package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

const module = "github.com/chaff/chaff/"

// The command starts once for each message, so each module that it links must
// be known to cost little at start-up. Neither it nor the public packages may
// link network code, which with cgo also means the dynamic loader.
func TestImportsAreCheapAndOffline(t *testing.T) {
	allowed := []string{
		module, "github.com/cespare/xxhash/", "github.com/gofrs/flock", "github.com/kljensen/snowball", "github.com/urfave/cli/",
		"github.com/vmihailenco/", "github.com/xrash/smetrics", "golang.org/x/sys/", "golang.org/x/term", "golang.org/x/text/",
		"github.com/pierrec/lz4/", "github.com/thedatashed/xlsxreader", "golang.org/x/sync/", "gonum.org/v1/gonum/mathext",
	}
	args := []string{"list", "-deps", "-tags", "urfave_cli_no_docs"}
	for _, name := range strings.Fields("cmd/chaff tokenize classifier classifier/spam models corpus eval") {
		args = append(args, module+name)
	}
	packages := strings.Fields(string(testkit.Must(exec.Command("go", args...).Output())))
	if len(packages) < 50 {
		t.Fatalf("go list gave only %q", packages)
	}
	for _, name := range packages {
		first, _, _ := strings.Cut(name, "/")
		outside := strings.Contains(first, ".") && !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if outside || name == "net" || name == "runtime/cgo" {
			t.Errorf("%s is imported", name)
		}
	}
}
