package server

import (
	"runtime"

	"github.com/chaff/chaff/classifier"
)

// Slots limit how many hold something at once. Those who wait are served in
// turn. Nil sets no limit.
type slots chan struct{}

func (s slots) take() {
	if s != nil {
		s <- struct{}{}
	}
}

// tryTake takes a slot only if one is free.
func (s slots) tryTake() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s slots) release() {
	if s != nil {
		<-s
	}
}

// Lanes keep small, medium and large jobs apart, so that a job waits only for
// others of about its size. With few slots for the large, they also bound memory.
type lanes struct {
	maxSmall, maxMedium  int64 // bytes
	small, medium, large slots
}

// enter waits for a slot, which the caller must release.
func (l *lanes) enter(size int64) slots {
	lane := l.large
	switch {
	case size <= l.maxSmall:
		lane = l.small
	case size <= l.maxMedium:
		lane = l.medium
	}
	lane.take()
	return lane
}

func halfTheCores() int { return max(1, runtime.GOMAXPROCS(0)/2) }

// readingLanes are for documents that are being read. That takes a core, and for
// a large one over 100 MB, so the large get half of the cores at most.
func readingLanes() lanes {
	const mostMedium, mostLarge = 8, 2
	cores, half := runtime.GOMAXPROCS(0), halfTheCores()
	return lanes{Small, InMemory, make(slots, 2*cores), make(slots, min(half, mostMedium)), make(slots, min(half, mostLarge))}
}

// copyLanes are for what is made from a message and kept in memory during a
// wait, which comes to some megabytes.
func copyLanes() lanes {
	const medium, large = 8, 4
	return lanes{Small, InMemory, nil, make(slots, medium), make(slots, large)}
}

// updatingLanes are for models that are being changed. A refit takes about twice
// the model's size in memory, so large models take turns.
func updatingLanes() lanes {
	const smallModel, mediumModel = 1 << 20, 16 << 20
	const small, medium, large = 8, 2, 1
	return lanes{smallModel, mediumModel, make(slots, small), make(slots, medium), make(slots, large)}
}

// Size returns the bytes in a document, with its own features.
func Size(doc classifier.Document) int64 {
	size := int64(len(doc.Data))
	if doc.Large != nil {
		size = doc.Large.Size()
	}
	for _, feature := range doc.Features {
		size += int64(len(feature))
	}
	return size
}
