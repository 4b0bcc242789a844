package main

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/models"
)

const (
	loadCopies   = 16   // of the corpus, which make a model of over 200 MB
	loadKnown    = 3000 // documents of that model that clients may forget
	loadRefits   = 50
	loadTime     = time.Minute
	smallMessage = 64 << 10
)

// underLoad measures what chaffd needs when its clients ask much of it.
func underLoad(w *workshop) {
	t := &track{workshop: w, docs: load("spamassassin/index"), model: w.path("load.chaff")}
	hamBox, spamBox := t.variants(loadCopies)
	t.trainChaff(t.model, hamBox, spamBox)
	var known [][]byte
	for doc, err := range corpus.Read([]corpus.Source{{Path: hamBox}}, corpus.Options{}) {
		known = append(known, slices.Clone(must(doc, err).Data))
		if len(known) == loadKnown {
			break
		}
	}
	t.variants(0) // frees the disk
	t.refits()
	t.crowd(known)
}

func mb(size int64) string { return fmt.Sprintf("%.0f MB", float64(size)/1e6) }

// refits causes them one at a time, with mail between them.
func (t *track) refits() {
	d := t.startDaemon(t.model)
	defer d.kill()
	const early, mailBetween = 2, 100
	var earlyPeak int64
	start := time.Now()
	for n := 1; n <= loadRefits; n++ {
		before := must(os.Stat(d.model))
		if !d.refits(n-1) || os.SameFile(before, must(os.Stat(d.model))) {
			panic("the change did not refit the model")
		}
		for _, doc := range t.docs[:mailBetween] {
			if !d.judges("CHECK", doc.Data) {
				panic("a message got no verdict")
			}
		}
		if n == early {
			earlyPeak = d.peakMemory()
		}
	}
	peak := d.peakMemory()
	heading("Refits of a model of "+megabytes(t.model), "Measured", "Target")
	row("Time for each", ms(time.Since(start)/loadRefits), "")
	row(fmt.Sprint("Peak memory after ", early), mb(earlyPeak), "")
	row(fmt.Sprint("Peak memory after ", loadRefits), mb(peak), "")
	row("Their ratio", fmt.Sprintf("%.2f", float64(peak)/float64(earlyPeak)), "at most 1.5")
}

// A cohort is clients of one kind, and what became of their requests.
type cohort struct {
	name    string
	clients int
	pause   time.Duration    // between the starts of a client's requests
	send    func(n int) bool // sends the cohort's n-th request, and reports whether it succeeded

	sent      atomic.Int64
	mu        sync.Mutex
	succeeded []int
	times     []time.Duration // of all requests, in order of length once the run is over
}

// run has every client send requests until the end, and waits for their answers.
func (c *cohort) run(end time.Time) {
	var clients sync.WaitGroup
	for client := range c.clients {
		clients.Go(func() {
			// A request's time runs from when it was due, so that a stall counts against all that it delays.
			due := time.Now().Add(c.pause * time.Duration(client) / time.Duration(c.clients))
			for due.Before(end) {
				time.Sleep(time.Until(due))
				n := int(c.sent.Add(1)) - 1
				c.note(n, c.send(n), time.Since(due))
				due = due.Add(c.pause)
				if now := time.Now(); due.Before(now) {
					due = now
				}
			}
		})
	}
	clients.Wait()
	slices.Sort(c.times)
}

func (c *cohort) note(n int, ok bool, took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.times = append(c.times, took)
	if ok {
		c.succeeded = append(c.succeeded, n)
	}
}

func (c *cohort) percentile(p int) string { return ms(c.times[(len(c.times)-1)*p/100]) }

// crowd has all kinds of client at work at once.
func (t *track) crowd(known [][]byte) {
	d := t.startDaemon(t.model)
	defer d.kill()
	small := slices.DeleteFunc(slices.Clone(t.docs), func(doc corpus.Document) bool { return len(doc.Data) > smallMessage })
	heavy, compressed := heavyMessage(), compressedMessage()
	learn := func(user string) func(int) bool {
		return func(n int) bool { return d.learns(user, t.novel(n).Label, t.novel(n).Data) }
	}
	const begun, piece = 1_000_000, 100_000
	unfinished := slices.AppendSeq([][]byte{request("CHECK", 2*begun)}, slices.Chunk(heavy[:begun], piece))
	var (
		// There are so many that each client's answer is in before its next request is due.
		mail = &cohort{name: "Small messages, 100 a second", clients: 100, pause: time.Second,
			send: func(n int) bool { return d.judges("PROCESS", small[n%len(small)].Data) }}
		forgets = &cohort{name: "20 clients that forget, from the shared model", clients: 20, pause: time.Second,
			send: func(n int) bool { return d.forgets(known[n]) }}
		shared   = &cohort{name: "Corrections to the shared model", clients: 1, pause: time.Second, send: learn("")}
		personal = &cohort{name: "Corrections to a personal model", clients: 1, pause: time.Second, send: learn("ann")}
	)
	cohorts := []*cohort{mail, forgets, shared, personal,
		{name: "Changes that refit the shared model", clients: 1, pause: loadTime / 3, send: d.refits},
		{name: "4 clients with " + mb(int64(len(heavy))) + " of HTML to stamp", clients: 4, pause: time.Second,
			send: func(int) bool { return d.judges("PROCESS", heavy) }},
		{name: "4 clients with the same to explain", clients: 4, pause: time.Second,
			send: func(int) bool { return d.explains(heavy) }},
		{name: fmt.Sprintf("30 clients with 64 MiB compressed to %d kB", len(compressed)/1000), clients: 30, pause: time.Second,
			send: func(int) bool { return d.judges("CHECK", compressed, "Compress: zlib") }},
		{name: "1,000 clients that send 1 MB in 10 s, and stall", clients: 1000, pause: time.Second,
			send: func(int) bool { return strings.Contains(d.ask(time.Second, unfinished...), "EX_OK") }},
	}

	var running sync.WaitGroup
	end := time.Now().Add(loadTime)
	for _, c := range cohorts {
		running.Go(func() { c.run(end) })
	}
	disk := peakOf(d.temporaryDisk, running.Wait)
	memory := d.peakMemory()
	d.kill()

	heading("All at once, for a minute", "Requests", "Succeeded", "Median", "99th percentile", "Longest")
	for _, c := range cohorts {
		row(c.name, strconv.Itoa(len(c.times)), strconv.Itoa(len(c.succeeded)), c.percentile(50), c.percentile(99), c.percentile(100))
	}
	novel := func(n int) []byte { return t.novel(n).Data }
	lost := countKnown(d.model, forgets.succeeded, func(n int) []byte { return known[n] })
	lost += len(shared.succeeded) - countKnown(d.model, shared.succeeded, novel)
	lost += len(personal.succeeded) - countKnown(filepath.Join(d.users, "ann.chaff"), personal.succeeded, novel)
	heading("Under that load", "Measured", "Target")
	row("Peak memory", mb(memory), "under 1,000 MB")
	row("Peak temporary disk", mb(disk), "under 2,000 MB")
	row("Small messages that got no verdict", strconv.Itoa(len(mail.times)-len(mail.succeeded)), "0")
	row("99% of small messages are answered within", mail.percentile(99), "250 ms")
	row("Acknowledged changes that are lost after a kill", strconv.Itoa(lost), "0")
}

// peakOf samples a figure while work runs, and returns its highest value.
func peakOf(figure func() int64, work func()) (peak int64) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return peak
		case <-time.After(250 * time.Millisecond):
			peak = max(peak, figure())
		}
	}
}

// countKnown returns how many of some numbered messages a model's file has learned.
func countKnown(path string, numbers []int, message func(n int) []byte) (count int) {
	var docs []classifier.Document
	for _, n := range numbers {
		docs = append(docs, classifier.Document{Data: message(n)})
	}
	for _, known := range must(must(models.Decode(must(os.ReadFile(path)))).Forget(docs...)) {
		if known {
			count++
		}
	}
	return count
}

// heavyMessage returns one that reaches every limit on reading: many parts of
// HTML, with styles, links and random words in several scripts.
func heavyMessage() []byte {
	const parts, paragraphs, wordLength = 12, 25_000, 7
	random := rand.New(rand.NewPCG(1, 2))
	word := func(first rune) string {
		letters := make([]rune, wordLength)
		for i := range letters {
			letters[i] = first + random.Int32N(26)
		}
		return string(letters)
	}
	message := []byte("Subject: heavy\nContent-Type: multipart/mixed; boundary=b\n")
	for range parts {
		message = append(message, "\n--b\nContent-Type: text/html; charset=utf-8\n\n<style>p.a b { color: red }</style>\n"...)
		for range paragraphs {
			message = fmt.Appendf(message, "<p class=a>%s <b>%s</b> <a href=http://%s.example>%s</a>\n", word('a'), word('а'), word('a'), word('中'))
		}
	}
	return message
}

// compressedMessage returns the largest message that chaffd takes, compressed.
func compressedMessage() []byte {
	const start, size = "Subject: compressed\n\n", 64 << 20
	var out bytes.Buffer
	w := must(zlib.NewWriterLevel(&out, zlib.BestCompression))
	must(w.Write(append([]byte(start), bytes.Repeat([]byte("a"), size-len(start))...)))
	check(w.Close())
	return out.Bytes()
}
