package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// A workshop is a temporary folder for programs, inputs and models.
type workshop struct{ dir string }

func (w *workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workshop) write(name string, data []byte) string {
	check(os.WriteFile(w.path(name), data, 0o600))
	return w.path(name)
}

// program builds one of the commands as the README says to, once.
func (w *workshop) program(name string) string {
	if _, err := os.Stat(w.path(name)); err != nil {
		build := exec.Command("go", "build", "-tags", "netgo,urfave_cli_no_docs", "-o", w.path(name), "./cmd/"+name)
		build.Stderr = os.Stderr
		check(build.Run())
	}
	return w.path(name)
}

// A job is one run of a program.
type job struct {
	args  []string
	stdin string // a file
	keep  bool   // its output, which otherwise goes to a file
}

func (w *workshop) chaff(args ...string) job {
	return job{args: append([]string{w.program("chaff")}, args...)}
}

func (j job) from(stdin string) job {
	j.stdin = stdin
	return j
}

// A cost is what jobs took.
type cost struct {
	wall, cpu time.Duration
	output    string
}

// run runs jobs one after another.
func (w *workshop) run(jobs ...job) (total cost) {
	for _, j := range jobs {
		cmd := exec.Command(j.args[0], j.args[1:]...)
		in, out := must(os.Open(cmp.Or(j.stdin, os.DevNull))), must(os.Create(w.path("output")))
		cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, out
		start := time.Now()
		err := cmd.Run()
		total.wall += time.Since(start)
		check(errors.Join(in.Close(), out.Close()))
		if err != nil && (j.args[0] != "bogofilter" || cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > maxVerdictCode) {
			panic(fmt.Sprintf("%.200q: %v\n%.2000s", j.args, err, must(os.ReadFile(out.Name()))))
		}
		total.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		if j.keep {
			total.output += string(bytes.TrimSpace(must(os.ReadFile(out.Name()))))
		}
	}
	return total
}

// race runs the contenders in turn, so that they meet the same machine, and
// returns the median cost of each.
func race(rounds int, contenders ...func(round int) cost) []cost {
	walls, cpus := make([][]time.Duration, len(contenders)), make([][]time.Duration, len(contenders))
	for round := range rounds {
		for i, run := range contenders {
			c := run(round)
			walls[i], cpus[i] = append(walls[i], c.wall), append(cpus[i], c.cpu)
		}
	}
	medians := make([]cost, len(contenders))
	for i := range medians {
		slices.Sort(walls[i])
		slices.Sort(cpus[i])
		medians[i] = cost{wall: walls[i][rounds/2], cpu: cpus[i][rounds/2]}
	}
	return medians
}
