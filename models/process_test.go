//go:build unix

package models_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// batchSize is the size of the batches that a child learns between single documents.
const batchSize = 5

// limited has the roles of a child whose files may not grow past a size. That
// gives it the short write and the error that a full disk gives.
var limited = map[string]func(*classifier.Model) error{
	"append": func(m *classifier.Model) error {
		_, err := m.Learn(classifier.Spam, document(1e6))
		return err
	},
	"rewrite": trainRange(200, 300),
}

// TestMain lets the tests start this program again as a child that uses a model.
func TestMain(m *testing.M) {
	var role, path string
	var from, to int
	if _, err := fmt.Sscanf(os.Getenv("CHAFF_TEST_CHILD"), "%s %q %d %d", &role, &path, &from, &to); err != nil {
		os.Exit(m.Run())
	}
	file := testkit.Must(models.OpenOrNew(path, classifier.Settings{}))
	if change, ok := limited[role]; ok {
		signal.Ignore(syscall.SIGXFSZ)
		testkit.Must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(to), Max: uint64(to)}))
		fmt.Print(file.Update(change))
		return
	}
	fmt.Println(from)
	for n := from; n < to; {
		switch {
		case role == "classify":
			scores(file)
			n++
		case n%7 == 0 && n+batchSize <= to:
			testkit.Must(0, file.Update(trainRange(n, n+batchSize)))
			n += batchSize
		default:
			testkit.Must(file.Learn(classes[n%2], document(n)))
			n++
		}
		fmt.Println(n) // all before n is acknowledged
	}
}

func child(role, path string, from, to int) *exec.Cmd {
	cmd := exec.Command(testkit.Must(os.Executable()))
	cmd.Env = append(os.Environ(), fmt.Sprintf("CHAFF_TEST_CHILD=%s %q %d %d", role, path, from, to), "GORACE=atexit_sleep_ms=0")
	cmd.Stderr = os.Stderr
	return cmd
}

func TestKilledLearnersLoseNothing(t *testing.T) {
	kills, random := 1000, rand.New(rand.NewPCG(1, 1))
	if os.Getenv("CI") == "" {
		kills = 100
	}
	var file *models.File
	var path string
	for kill := range kills {
		if kill%50 == 0 { // a small model keeps the refits quick and frequent
			file, path = trainedFile(t, 100)
		}
		acknowledged := total(file)
		cmd := child("learn", path, acknowledged, 1e6)
		out := bufio.NewScanner(testkit.Must(cmd.StdoutPipe()))
		testkit.Check(t, cmd.Start())
		out.Scan()
		time.Sleep(time.Duration(random.IntN(15_000)) * time.Microsecond)
		testkit.Check(t, cmd.Process.Kill())
		for out.Scan() {
			acknowledged = testkit.Must(strconv.Atoi(out.Text()))
		}
		if err := cmd.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Fatalf("the child ended with %v", err)
		}
		// At most the step in progress is there too, and then all of it.
		step := 1
		if acknowledged%7 == 0 {
			step = batchSize
		}
		if got := total(file); got != acknowledged && got != acknowledged+step {
			t.Fatalf("kill %d: %d documents, with %d acknowledged", kill, got, acknowledged)
		}
		testkit.Check(t, file.Check())
	}
	testkit.Must(file.Learn(classifier.Ham, document(2e6)))
	if entries := testkit.Must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestEightLearnWhileEightClassify(t *testing.T) {
	const each = 40
	path := filepath.Join(t.TempDir(), "model.chaff") // they race to create it, too
	var children []*exec.Cmd
	for i := range 8 {
		children = append(children, child("learn", path, i*each, (i+1)*each), child("classify", path, 0, 300))
	}
	for _, cmd := range children {
		testkit.Check(t, cmd.Start())
	}
	for _, cmd := range children {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	file := open(t, path)
	if got := testkit.Must(file.Info()).Documents; got[classifier.Ham] != 4*each || got[classifier.Spam] != 4*each {
		t.Errorf("got %v", got)
	}
	testkit.Check(t, file.Check())
}

func TestAFullDiskLosesNothing(t *testing.T) {
	for role, change := range limited {
		for _, room := range []int{-5000, 0, 1, 19, 20, 300} {
			file, path := trainedFile(t, 200)
			before := scores(file)
			said := string(testkit.Must(child(role, path, 0, int(testkit.Must(file.Info()).Size)+room).Output()))
			if entries := testkit.Must(os.ReadDir(filepath.Dir(path))); !strings.Contains(said, "nothing was saved") || scores(file) != before || len(entries) != 1 {
				t.Fatalf("with room for %d: got %q, other scores, or the files %v", room, said, entries)
			}
			if testkit.Check(t, errors.Join(file.Update(change), file.Check())); scores(file) == before {
				t.Fatalf("with room for %d: a second attempt learned nothing", room)
			}
		}
	}
}

func TestReadersDoNotWaitForAWriter(t *testing.T) {
	file, path := trainedFile(t, 40)
	before := scores(file)
	testkit.Check(t, file.Update(func(m *classifier.Model) error {
		err := trainRange(40, 80)(m)
		if scores(file) != before || scores(open(t, path)) != before {
			t.Error("readers see an update that is not saved")
		}
		return err
	}))
}

func TestASaveKeepsOwnerModeAndLink(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	testkit.Check(t, os.Symlink("target", link))
	file := open(t, link)
	testkit.Check(t, file.Update(trainRange(0, 10)))
	if mode := testkit.Must(os.Stat(target)).Mode(); mode != 0o600 {
		t.Errorf("a new model has the mode %v", mode)
	}
	owner, group := os.Geteuid(), os.Getegid()
	if owner == 0 {
		owner, group = 4711, 4712
	}
	testkit.Check(t, errors.Join(os.Chown(target, owner, group), os.Chmod(target, 0o664), file.Update(trainRange(10, 20))))
	stat := testkit.Must(os.Lstat(target))
	ids, _ := stat.Sys().(*syscall.Stat_t)
	if int(ids.Uid) != owner || int(ids.Gid) != group || stat.Mode() != 0o664 || testkit.Must(os.Readlink(link)) != "target" || total(file) != 20 {
		t.Errorf("got %d:%d, mode %v", ids.Uid, ids.Gid, stat.Mode())
	}
}

func TestRootCreatesAModelForTheFoldersOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	path := filepath.Join(t.TempDir(), "model.chaff")
	testkit.Check(t, os.Chown(filepath.Dir(path), 4711, 4712))
	testkit.Check(t, models.Create(path, func(io.Writer) error { return nil }))
	if ids, _ := testkit.Must(os.Stat(path)).Sys().(*syscall.Stat_t); ids.Uid != 4711 || ids.Gid != 4712 {
		t.Errorf("got %d:%d", ids.Uid, ids.Gid)
	}
}
