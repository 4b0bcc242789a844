package corpus

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/chaff/chaff/internal/mail"
)

// Documents are handed over in jobs of many, so that passing them costs little.
const (
	jobDocuments = 128
	jobMemory    = 256 << 10
	jobsPerCore  = 4 // in flight, which bounds their memory
)

// Each calls work for the documents on all cores, and use with each result, in
// their order and on the calling goroutine. It stops at the first error, and
// closes every document that it took. Work must not panic, and none is left
// running when Each returns.
func Each[Result any](docs iter.Seq2[Document, error], work func(Document) (Result, error), use func(Document, Result) error) error {
	var readErr, useErr error
	var queue []*job[Result] // those in flight, the oldest first
	cores, workers := runtime.GOMAXPROCS(0), 0
	waiting := make(chan *job[Result], jobsPerCore*cores)
	defer close(waiting)
	start := func(j *job[Result]) {
		if workers < cores { // they last, since a new goroutine would grow its stack again
			workers++
			go func() {
				for j := range waiting {
					j.run(work)
					j.running.Done()
				}
			}()
		}
		j.running.Add(1)
		waiting <- j
	}
	next := new(job[Result])
	for doc, err := range docs {
		if err != nil {
			readErr = err
			break
		}
		next.add(doc)
		if len(next.docs) < jobDocuments && next.memory < jobMemory {
			continue
		}
		start(next)
		queue, next = append(queue, next), new(job[Result])
		if len(queue) == cap(waiting) {
			useErr = queue[0].finish(use, nil)
			clear(queue[0].docs)
			next.docs, queue = queue[0].docs[:0], slices.Delete(queue, 0, 1)
		}
		if useErr != nil {
			break
		}
	}
	if workers > 0 {
		start(next)
	} else {
		next.run(work) // here, so that a few documents start no goroutine
	}
	for _, j := range append(queue, next) {
		useErr = j.finish(use, useErr)
	}
	return cmp.Or(useErr, readErr)
}

// A job is consecutive documents, which one goroutine works on.
type job[Result any] struct {
	docs    []Document
	memory  int // the bytes that working on them holds
	running sync.WaitGroup
	results []Result
	errs    []error
}

func (j *job[Result]) add(doc Document) {
	j.docs = append(j.docs, doc)
	j.memory += len(doc.Data)
	if doc.Large != nil {
		j.memory += mail.Window
	}
}

func (j *job[Result]) run(work func(Document) (Result, error)) {
	j.results, j.errs = make([]Result, len(j.docs)), make([]error, len(j.docs))
	for i, doc := range j.docs {
		j.results[i], j.errs[i] = work(doc)
	}
}

// finish waits for the job and closes its documents. It uses their results up
// to the first error, which may be that of an earlier job.
func (j *job[Result]) finish(use func(Document, Result) error, err error) error {
	j.running.Wait()
	for i, doc := range j.docs {
		if err == nil && j.errs[i] == nil {
			err = use(doc, j.results[i])
		}
		err = cmp.Or(err, j.errs[i], doc.Close())
	}
	return err
}
