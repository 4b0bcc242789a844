package cluster

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/testkit"
)

const long = 200 // changes, over which the stream is trimmed

func TestNewAndAbsentHostsStartFromTheSnapshot(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a, away := startHost(t, r), startHost(t, r).teach(0, 10)
	away.halt()
	testkit.Check(t, os.Chmod(away.model, 0o640))
	if a.teach(10, long); r.entries() > long-20 {
		t.Fatalf("the stream still has %d entries", r.entries())
	}
	fresh := startHost(t, r)
	converge(alone(t, 0, long+10), away.start().teach(long, long+10), fresh, a)
	if kept := away.kept(); len(kept) != 1 || keptContent(kept[0]) != alone(t, 0, 10) || len(fresh.kept())+len(a.kept()) != 0 {
		t.Errorf("kept: %q, %q and %q", kept, fresh.kept(), a.kept())
	}
	if mode := testkit.Must(os.Stat(away.model)).Mode().Perm(); mode != 0o640 {
		t.Errorf("the model's mode is now %o", mode)
	}
}

func TestAnInterruptedInstallIsNeitherUsedNorSpread(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	away, a := startHost(t, r).teach(0, 3), startHost(t, r)
	away.halt()
	a.teach(3, long).halt()
	unblock := away.block("bob@example.org") // the last user
	away.start().fails(os.ErrExist)
	away.halt()
	if absent(filepath.Join(away.users, "ann.chaff")) {
		t.Fatal("the install had not begun")
	}
	unblock()
	testkit.Check(t, r.FlushAll(t.Context()).Err())
	away.start().fails(errNoSnapshot)
	converge(alone(t, 0, long), a.start(), away)
}

func TestFilesThatAreLostOrSwappedAreRepaired(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"model.chaff", "users/ann.chaff"} {
		for _, harm := range []string{"lost", "older"} {
			t.Run(name+" "+harm, func(t *testing.T) {
				r := startRedis(t)
				a := startHost(t, r).teach(0, 12)
				path := filepath.Join(filepath.Dir(a.model), name)
				backup := testkit.Must(os.ReadFile(path))
				a.teach(12, 30).halt()
				if testkit.Check(t, os.Remove(path)); harm == "older" {
					testkit.Check(t, os.WriteFile(path, backup, 0o600))
				}
				converge(alone(t, 0, 30), a.start())
			})
		}
	}
}

func TestADamagedSnapshotIsWrittenAgain(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a := startHost(t, r).teach(0, 20)
	chunk := testkit.Must(r.LIndex(t.Context(), snapshotKey, 0).Bytes())
	chunk[len(chunk)/2] ^= 1
	testkit.Check(t, r.LSet(t.Context(), snapshotKey, 0, chunk).Err())
	converge(a.content(), startHost(t, r))
}

// FuzzUnpack checks that a snapshot can name no file but a model of the host's.
func FuzzUnpack(f *testing.F) {
	dir := f.TempDir()
	store := testkit.Must(server.OpenStore(server.StoreConfig{Model: filepath.Join(dir, "shared.chaff"), Users: dir, MayBeEmpty: true}))
	files := replica{store}
	var whole bytes.Buffer
	testkit.Must(files.pack(&whole, nil))
	archive := tar.NewReader(&whole)
	model := make([]byte, testkit.Must(archive.Next()).Size)
	_, _ = archive.Read(model) // it gives io.EOF with the last byte
	for _, name := range []string{sharedName, "users/ann.chaff", "users/../x.chaff", "users/shared.chaff", "/x.chaff", "users/.x.chaff", "users/x"} {
		f.Add(name, model)
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		var b bytes.Buffer
		w := tar.NewWriter(&b)
		if w.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}) != nil {
			t.Skip("tar cannot hold the name")
		}
		b.Write(data)
		_, _ = files.unpack(&b, func(path string, _ *classifier.Model) error { // any error will do
			if filepath.Dir(path) != dir || !strings.HasSuffix(path, ".chaff") || (path == files.shared()) != (name == sharedName) {
				t.Errorf("%q would be written to %s", name, path)
			}
			return nil
		})
	})
}
