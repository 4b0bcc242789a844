package server

import (
	"fmt"
	"os"
	"sync"
	"time"
)

const (
	// leastCharge is what even the smallest personal model counts for, so that
	// the quota bounds their number too.
	leastCharge = 64 << 10

	// recountAfter is how long files that other programs add or remove go unnoticed.
	recountAfter = time.Minute
)

// A quota keeps count of the bytes in all personal models.
type quota struct {
	mu      sync.Mutex
	used    int64
	counted time.Time
}

// fileSize returns 0 for a file that is missing.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func charge(size int64) int64 {
	if size == 0 {
		return 0
	}
	return max(size, leastCharge)
}

// resized notes that a personal model has another size.
func (q *quota) resized(before, after int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used += charge(after) - charge(before)
}

// checkQuota fails if the personal models may not grow.
func (s *Store) checkQuota() error {
	q := &s.quota
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Since(q.counted) > recountAfter {
		paths, err := s.Personal()
		if err != nil {
			return err
		}
		q.used, q.counted = 0, time.Now()
		for _, path := range paths {
			q.used += charge(fileSize(path))
		}
	}
	if q.used >= s.config.MaxUsersSize {
		return fmt.Errorf("the personal models in %s have reached %d MiB, so remove some or raise --max-users-size: %w",
			s.config.Users, s.config.MaxUsersSize>>20, ErrTryLater)
	}
	return nil
}
