// Package testkit holds what the tests of several packages need.
package testkit

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Public returns a path in the public corpora, or skips the test if
// CHAFF_CORPORA does not say where they are.
func Public(t testing.TB, path string) string {
	t.Helper()
	root := os.Getenv("CHAFF_CORPORA")
	if root == "" {
		t.Skip("CHAFF_CORPORA is not set")
	}
	return filepath.Join(root, path)
}

// Files calls visit with each file below a folder of the public corpora.
func Files(t testing.TB, folder string, visit func(path string, data []byte)) {
	t.Helper()
	Check(t, filepath.WalkDir(Public(t, folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path, Must(os.ReadFile(path)))
		}
		return err
	}))
}

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns value, and panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Message returns the n-th made-up message of a class. A third of its words
// are the class's own, and the rest are common to all classes.
func Message(class string, n int) []byte {
	seed := uint64(0)
	for _, c := range class {
		seed = seed*131 + uint64(c)
	}
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	words := func(count int) string {
		var b strings.Builder
		for range count {
			if random.IntN(3) == 0 {
				fmt.Fprintf(&b, " %s%d", class, random.IntN(40))
			} else {
				fmt.Fprintf(&b, " word%d", random.IntN(300))
			}
		}
		return b.String()
	}
	return fmt.Appendf(nil, "From: sender%d@example.org\nTo: me@example.org\nMessage-ID: <%x@example.org>\nSubject:%s\n\n%s\n",
		random.IntN(50), random.Uint64(), words(4), words(40))
}

// Program skips a test unless a program is installed. Where CHAFF_INTEGRATION says that
// all are required, it fails the test instead.
func Program(t testing.TB, name string) {
	t.Helper()
	switch _, err := exec.LookPath(name); {
	case err == nil:
	case os.Getenv("CHAFF_INTEGRATION") == "required":
		t.Fatal(err)
	default:
		t.Skip(err, ": see .ci/mail-programs")
	}
}

// Python returns a Python that has the module, or skips the test.
func Python(t testing.TB, module string) string {
	t.Helper()
	python, ok := FindPython(module)
	if !ok {
		t.Skipf("no python3 with %s", module)
	}
	return python
}

// FindPython returns the Python on the path if that has the module, and
// otherwise the one that system packages install for, and whether that has it.
func FindPython(module string) (python string, ok bool) {
	for _, python = range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return python, true
		}
	}
	return python, false
}

// Report returns a message inside a report, as SpamAssassin delivers it.
func Report(message string) string {
	return "Received: from localhost by mx.example.org\n\twith SpamAssassin (version 4.0.1);\n\tMon, 4 Jan 2027 09:00:00 +0000\n" +
		"Subject: report\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nThis is spam.\n" +
		"--b\nContent-Type: message/rfc822; x-spam-type=original\n\n" + message + "\n--b--\n"
}
