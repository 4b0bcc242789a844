package cli

import (
	"os"
	"runtime/debug"
)

// bulkDocuments is how many documents show that a run is bulk work.
const bulkDocuments = 256

// The collector's settings for bulk work.
const (
	bulkGCPercent  = 300
	minMemoryLimit = 700 << 20
	memoryPerByte  = 2.75 // of a model's size cap
)

// expectBulk has the collector trade memory for time, up to a limit that grows
// with the size cap of a model that is being trained. The user's own settings
// of the runtime come first.
func expectBulk(maxSize int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(bulkGCPercent)
		debug.SetMemoryLimit(max(minMemoryLimit, int64(memoryPerByte*float64(maxSize))))
	}
}
