package server

import (
	"slices"
	"sync"

	"github.com/chaff/chaff/cmd/internal/program"
)

// maxBatch bounds the changes that are made together.
const maxBatch = 1000

// A queue makes changes in the background. Each model has its own line, so a
// refit holds up no other model, and all that gathers in a line during one
// update goes into the next, and so shares one refit.
type queue struct {
	mu    sync.Mutex
	lines map[string][]*job // by user; there is one while a goroutine serves it
}

// A job is a change in a line.
type job struct {
	Change
	done func(Result)
}

func (q *queue) add(learner Learner, user string, j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	line, served := q.lines[user]
	q.lines[user] = append(line, j)
	if !served {
		go q.serve(learner, user)
	}
}

// withdraw takes a job out of its line, unless it has begun.
func (q *queue) withdraw(user string, j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.lines[user], j); i >= 0 {
		q.lines[user] = slices.Delete(q.lines[user], i, i+1)
	}
}

// serve empties a line. Learning goes first, because forgetting may take a
// refit, but the changes to one document keep their order.
func (q *queue) serve(learner Learner, user string) {
	for jobs := q.next(user); len(jobs) > 0; jobs = q.next(user) {
		var learning, forgetting []*job
		for _, j := range jobs {
			isSame := func(other *job) bool { return other.Digest.Identity == j.Digest.Identity }
			switch {
			case j.Label == "":
				forgetting = append(forgetting, j)
			case slices.ContainsFunc(forgetting, isSame):
				applyJobs(learner, user, learning)
				applyJobs(learner, user, forgetting)
				learning, forgetting = []*job{j}, nil
			default:
				learning = append(learning, j)
			}
		}
		applyJobs(learner, user, learning)
		applyJobs(learner, user, forgetting)
	}
}

// next takes jobs from the head of a line. If there are none, it ends the line.
func (q *queue) next(user string) []*job {
	q.mu.Lock()
	defer q.mu.Unlock()
	line := q.lines[user]
	if len(line) == 0 {
		delete(q.lines, user)
		return nil
	}
	n := min(len(line), maxBatch)
	q.lines[user] = slices.Clone(line[n:])
	return line[:n]
}

func applyJobs(learner Learner, user string, jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	batch := make([]Change, len(jobs))
	for i, j := range jobs {
		batch[i] = j.Change
	}
	results, err := changeSafely(learner, user, batch)
	for i, j := range jobs {
		if err != nil {
			j.done(Result{Err: err})
		} else {
			j.done(results[i])
		}
	}
}

func changeSafely(learner Learner, user string, batch []Change) (results []Result, err error) {
	defer program.Recover(&err)
	return learner.Change(user, batch)
}
