//go:build !race

package classifier_test

import (
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

// The race detector makes sync.Pool drop its items, so this cannot run under it.
func TestClassifyingAllocatesNothing(t *testing.T) {
	m, doc := mailModel(some(50, ham, spam)...), message(spam, 1e6)
	if n := testing.AllocsPerRun(100, func() { testkit.Must(m.Classify(doc)).Verdict() }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
