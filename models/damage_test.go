package models_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// withLog returns a small model that has a log, and for the image and each
// record where it ends and the scores from then on.
func withLog(t testing.TB) (data []byte, ends []int, history []string) {
	file, path := trainedFile(t, 64)
	for n := range 4 {
		if n > 0 {
			testkit.Must(file.Learn(classes[(n+1)%2], document(1e6+n)))
		}
		data = testkit.Must(os.ReadFile(path))
		ends, history = append(ends, len(data)), append(history, scores(file))
	}
	return data, ends, history
}

func scoresOf(data []byte) (string, error) {
	m, err := models.Decode(data)
	if err != nil {
		return "", err
	}
	return tryScores(m)
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestEveryTruncationIsAnErrorOrLosesOnlyTheLogsEnd(t *testing.T) {
	data, ends, history := withLog(t)
	for size := range data {
		whole, _ := slices.BinarySearch(ends, size+1) // how many of the ends are left
		got, err := scoresOf(data[:size])
		if whole == 0 && err == nil || whole > 0 && (err != nil || got != history[whole-1]) {
			t.Fatalf("at %d of %v bytes: got %q, %v", size, ends, got, err)
		}
	}
}

func TestFlippedBytesAreAnErrorOrHarmless(t *testing.T) {
	data, ends, history := withLog(t)
	random := rand.New(rand.NewPCG(1, 1))
	const flips = 10_000
	before := allocated()
	for i := range flips {
		at, bits := random.IntN(len(data)), byte(1+random.IntN(255))
		if i < 1000 { // all of the header
			at = i
		}
		data[at] ^= bits
		got, err := scoresOf(data)
		if err == nil && (got != history[len(history)-1] || at >= ends[0]) {
			t.Fatalf("byte %d of %v: no error, and scores %q", at, ends, got)
		}
		data[at] ^= bits
	}
	if each := (allocated() - before) / flips; each > 1<<20 {
		t.Errorf("each attempt allocated %d bytes", each)
	}
}

func TestCheckFindsEveryFlippedByte(t *testing.T) {
	data, _, _ := withLog(t)
	file, path := trainedFile(t, 2)
	places := []int{bytes.Index(data, []byte("table_checksums")), bytes.LastIndex(data, []byte("document_checksums")) + 19}
	for at := 0; at < len(data); at += 397 {
		places = append(places, at)
	}
	for _, at := range places {
		data[at] ^= 1
		testkit.Check(t, os.WriteFile(path, data, 0o600))
		if data[at] ^= 1; file.Check() == nil {
			t.Fatalf("byte %d of %d", at, len(data))
		}
	}
}

func TestUnusableFilesAreNeverOverwritten(t *testing.T) {
	data, ends, _ := withLog(t)
	damaged := slices.Clone(data)
	damaged[ends[0]/2] ^= 1
	for _, c := range []struct {
		content []byte
		want    error
	}{
		{[]byte("Dear diary\n"), models.ErrNotModel},
		{nil, models.ErrNotModel},
		{bytes.Replace(data, []byte("version\x02"), []byte("version\x03"), 1), models.ErrNewer},
		{data[:ends[0]-1], classifier.ErrDamaged},
		{damaged, classifier.ErrDamaged},
	} {
		file, path := trainedFile(t, 2)
		testkit.Check(t, os.WriteFile(path, c.content, 0o600))
		err := file.Update(trainRange(100, 110))
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), path) || !bytes.Equal(testkit.Must(os.ReadFile(path)), c.content) {
			t.Errorf("got %v, want %v and the file untouched", err, c.want)
		}
	}
}

func TestLearningGoesOnAfterATornRecord(t *testing.T) {
	data, ends, history := withLog(t)
	for _, torn := range [][]byte{data[:ends[2]+5], data[:ends[3]-1], append(slices.Clone(data[:ends[2]]), make([]byte, 700)...)} {
		file, path := trainedFile(t, 2)
		testkit.Check(t, os.WriteFile(path, torn, 0o600))
		testkit.Must(file.Learn(classes[0], document(1e6+3)))
		if testkit.Check(t, file.Check()); scores(file) != history[3] {
			t.Errorf("after %d bytes the scores are wrong", len(torn))
		}
	}
}

func TestAModelTruncatedWhileInUseIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the file is not mapped")
	}
	file, path := trainedFile(t, 200)
	err := file.View(func(m *classifier.Model) error {
		testkit.Check(t, os.Truncate(path, 0))
		_, err := tryScores(m)
		return err
	})
	if !errors.Is(err, classifier.ErrDamaged) {
		t.Errorf("got %v", err)
	}
	// Copying a backup over it in place brings it back.
	data, _, history := withLog(t)
	testkit.Check(t, os.WriteFile(path, data, 0o600))
	if scores(file) != history[3] {
		t.Error("the restored model is not used")
	}
}
