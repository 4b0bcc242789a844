package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/models"
)

// serve starts chaffd, and returns a contender that sends it the corpus from
// this process, a connection a message, on loopback.
func (t *track) serve() (stop func(), load func(int) cost) {
	const clients = 8
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().String()
	check(free.Close())
	server := exec.Command(t.program("chaffd"), "-m", t.model, "--spamd", address)
	server.Stderr = must(os.Create(t.path("chaffd.log")))
	check(server.Start())
	for range 500 {
		if conn, err := net.Dial("tcp", address); err == nil {
			check(conn.Close())
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	requests := make([][]byte, len(t.docs))
	for i, d := range t.docs {
		requests[i] = append(request("CHECK", len(d.Data)), d.Data...)
	}
	stop = func() {
		check(server.Process.Signal(syscall.SIGTERM))
		check(server.Wait())
	}
	return stop, func(int) cost {
		start := time.Now()
		var group sync.WaitGroup
		for client := range clients {
			group.Go(func() {
				dialer := net.Dialer{KeepAlive: -1}
				for i := client; i < len(requests); i += clients {
					conn := must(dialer.Dial("tcp", address))
					must(conn.Write(requests[i]))
					if reply := must(io.ReadAll(conn)); !bytes.Contains(reply, []byte("EX_OK\r\nSpam: ")) {
						panic(string(reply))
					}
					check(conn.Close())
				}
			})
		}
		group.Wait()
		wall := time.Since(start)
		return cost{wall: wall, cpu: wall * time.Duration(runtime.NumCPU())} // at most, with the clients
	}
}

// library times the call that an embedding program makes, on one core.
func (t *track) library() {
	measure := func(name string, classify func(classifier.Document, ...classifier.Prior) (classifier.Result, error)) {
		var before, after runtime.MemStats
		c := race(bulkRounds, func(int) cost {
			runtime.ReadMemStats(&before)
			start := time.Now()
			for _, d := range t.docs {
				must(classify(d.Document)).Verdict()
			}
			defer runtime.ReadMemStats(&after)
			return cost{wall: time.Since(start)}
		})
		n := float64(len(t.docs))
		row(name, fmt.Sprintf("%.1f µs", c[0].wall.Seconds()*1e6/n), fmt.Sprintf("%.1f", float64(after.Mallocs-before.Mallocs)/n))
	}
	file := must(models.Open(t.model))
	measure("`File.Classify`, which follows the file", file.Classify)
	check(file.Close())
	measure("`Model.Classify`", must(models.Decode(must(os.ReadFile(t.model)))).Classify)
}
