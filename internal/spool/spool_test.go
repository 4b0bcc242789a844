package spool

import (
	"bytes"
	"io"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestBufferGivesBackWhatWasWrittenAndLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	rapid.Check(t, func(t *rapid.T) {
		b, want := Buffer{Limit: 16}, []byte(nil)
		for _, p := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "writes") {
			if _, err := b.Write(p); err != nil {
				t.Fatal(err)
			}
			want = append(want, p...)
		}
		got, large := b.Content()
		if large != nil {
			got, _ = io.ReadAll(large)
		}
		err := b.Close()
		if left, _ := os.ReadDir(dir); !bytes.Equal(got, want) || (large != nil) != (len(want) > 16) || err != nil || len(left) > 0 {
			t.Fatalf("got %x, want %x; error %v, files %v", got, want, err, left)
		}
	})
}
