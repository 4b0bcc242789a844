package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

const module = "github.com/chaff/chaff/"

// imported returns all that some of the module's packages link, when built as the README says.
func imported(t *testing.T, tags, names string) []string {
	args := []string{"list", "-deps", "-tags", tags}
	for _, name := range strings.Fields(names) {
		args = append(args, module+name)
	}
	packages := strings.Fields(string(testkit.Must(exec.Command("go", args...).Output())))
	if len(packages) < 50 {
		t.Fatalf("go list gave only %q", packages)
	}
	return packages
}

// The command starts once for each message, so each module that it links must be known
// to cost little at start-up. With cgo it would also need the dynamic loader.
func TestImportsAreCheap(t *testing.T) {
	allowed := []string{
		module, "github.com/cespare/xxhash/", "github.com/gofrs/flock", "github.com/kljensen/snowball", "github.com/urfave/cli/",
		"github.com/vmihailenco/", "github.com/xrash/smetrics", "golang.org/x/sys/", "golang.org/x/term", "golang.org/x/text/",
		"github.com/pierrec/lz4/", "github.com/thedatashed/xlsxreader", "golang.org/x/sync/", "gonum.org/v1/gonum/mathext",
		"github.com/emersion/go-imap/", "github.com/emersion/go-message", "github.com/emersion/go-sasl",
	}
	for _, name := range imported(t, "netgo,urfave_cli_no_docs", "cmd/chaff") {
		first, _, _ := strings.Cut(name, "/")
		outside := strings.Contains(first, ".") && !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if outside || name == "runtime/cgo" {
			t.Errorf("%s is imported", name)
		}
	}
}

func TestTheLibraryLinksNoNetworkCode(t *testing.T) {
	if slices.Contains(imported(t, "", "tokenize classifier classifier/spam models corpus eval"), "net") {
		t.Error("net is imported")
	}
}
