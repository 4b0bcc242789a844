package cli

import (
	"os"
	"runtime/debug"
)

// expectBulk has the collector trade memory for time, up to a limit that grows
// with the size cap of a model that is being trained. The user's own settings
// of the runtime come first.
func expectBulk(maxSize int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(max(700<<20, maxSize/4*11))
	}
}
