package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// measured runs a job under GNU time, which gives its peak memory without this
// process's own, prints its row and returns its wall time.
func (w *workshop) measured(name string, j job, result string) time.Duration {
	j.args = append([]string{"time", "-f", "%M", "-o", w.path("memory")}, j.args...)
	c := w.run(j)
	kilobytes := must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(w.path("memory"))))), 64))
	size := ""
	if result != "" {
		size = megabytes(result)
	}
	row(name, ms(c.wall), fmt.Sprintf("%.0f MB", kilobytes*1024/1e6), size)
	return c.wall
}

func megabytes(path string) string {
	return fmt.Sprintf("%.1f MB", float64(must(os.Stat(path)).Size())/1e6)
}

// repeated writes a file that holds data many times.
func (w *workshop) repeated(name string, start, data []byte, times int) string {
	file := must(os.Create(w.path(name)))
	must(file.Write(start))
	for range times {
		must(file.Write(data))
	}
	check(file.Close())
	return file.Name()
}

func scale(w *workshop) {
	t := w.newTrack()
	heading("Job", "Time", "Peak memory", "File written")
	train := func(name string, args ...string) {
		check(os.RemoveAll(t.path("scale.chaff")))
		t.measured(name, t.chaff(append([]string{"train", "-m", t.path("scale.chaff")}, args...)...), t.path("scale.chaff"))
	}
	train("Train on SpamAssassin", "--ham", t.ham, "--spam", t.spam)
	t.measured("Export that model", t.chaff("export", "-m", t.model, "--output", t.path("export.chaff")), t.path("export.chaff"))
	for _, copies := range []int{8, 83} {
		hamBox, spamBox := t.variants(copies)
		train(fmt.Sprintf("Train on %d different messages", copies*len(t.docs)), "--ham", hamBox, "--spam", spamBox)
	}
	t.variants(0) // frees the disk
	for _, c := range longTexts {
		train("Train on "+c.name, "--kind", "text", public(c.training))
	}

	mbox := must(os.ReadFile(t.all))
	for _, times := range []int{6, 60} {
		big := t.repeated("big", nil, mbox, times)
		t.measured("Classify an mbox of "+megabytes(big), t.chaff("classify", "-m", t.model, big), "")
	}
	attachment := []byte(strings.Repeat(strings.Repeat("QUJD", 19)+"\n", 13_000))
	for _, times := range []int{30, 300} {
		big := t.repeated("big", []byte("Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: image/png\n\n"), attachment, times)
		t.measured("Filter a message of "+megabytes(big), t.chaff("filter", "-m", t.model).from(big), "")
	}

	// SIB-200's English is not among the corpora, so news of the same length stands in.
	var english float64 // bytes a second
	for _, c := range append([]split{tablesIn("English news", "texts/agnews")}, otherScripts...) {
		var table, lines []byte
		for _, d := range load(c.training)[:sibSentences] {
			table = fmt.Appendf(table, "%s\t%s\n", d.Label, d.Data)
			lines = append(append(lines, d.Data...), '\n')
		}
		check(os.RemoveAll(t.path("scale.chaff")))
		t.run(t.chaff("train", "-m", t.path("scale.chaff"), t.repeated("lines.tsv", []byte("label\ttext\n"), table, 1)))
		times := 30_000_000 / len(lines)
		big := t.repeated("big", nil, lines, times)
		wall := t.measured("Classify "+megabytes(big)+" of "+c.name+" lines", t.chaff("classify", "-m", t.path("scale.chaff"), "--lines", big), "")
		if speed := float64(times*len(lines)) / wall.Seconds(); english == 0 {
			english = speed
		} else {
			row("Its bytes a second, against English", fmt.Sprintf("%.2f times", speed/english), "", "")
		}
	}
}

// sibSentences is how many SIB-200 has to train on. English gets no more, since a
// larger model would be slower.
const sibSentences = 701
