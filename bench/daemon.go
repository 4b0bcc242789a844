package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// clientPatience is how long a client waits for any one answer.
const clientPatience = 3 * time.Minute

// token lets the benchmark learn over HTTP.
const token = "for-the-benchmark-alone"

// A daemon is a chaffd on loopback, with the default limits and a log that
// nobody reads. Its figures come from Linux's /proc.
type daemon struct {
	cmd                *exec.Cmd
	model, users, temp string
	spamd, http        string
}

// startDaemon serves a copy of a model.
func (w *workshop) startDaemon(model string) *daemon {
	dir := must(os.MkdirTemp(w.dir, "daemon"))
	d := &daemon{model: filepath.Join(dir, "model.chaff"), users: filepath.Join(dir, "users"), temp: must(os.MkdirTemp(dir, "temp"))}
	check(os.WriteFile(d.model, must(os.ReadFile(model)), 0o600))
	d.cmd = exec.Command(w.program("chaffd"), "-m", d.model, "--users", d.users, "--allow-learn", "--token-file", w.write("token", []byte(token)),
		"--spamd", ":0", "--http", ":0")
	d.cmd.Env = append(os.Environ(), "TMPDIR="+d.temp)
	log := must(d.cmd.StderrPipe())
	check(d.cmd.Start())
	lines := bufio.NewReader(log)
	for d.http == "" {
		line := strings.TrimSpace(must(lines.ReadString('\n')))
		if _, address, ok := strings.Cut(line, "protocol=spamd address="); ok {
			d.spamd = address
		}
		_, d.http, _ = strings.Cut(line, "protocol=http address=")
	}
	return d
}

// kill ends the daemon without warning, unless it has ended.
func (d *daemon) kill() {
	_ = d.cmd.Process.Kill()
	_ = d.cmd.Wait()
}

// peakMemory returns the most bytes that have been resident, mapped models included.
func (d *daemon) peakMemory() int64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", d.cmd.Process.Pid)))), "VmHWM:")
	var kibibytes int64
	must(fmt.Sscan(rest, &kibibytes))
	return kibibytes << 10
}

// temporaryDisk returns the bytes in open temporary files, and in models that are being saved.
func (d *daemon) temporaryDisk() (size int64) {
	for _, descriptor := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", d.cmd.Process.Pid))) {
		name, _ := os.Readlink(descriptor) // it may have been closed
		if strings.HasPrefix(name, d.temp) || strings.HasSuffix(name, ".saving") {
			if info, err := os.Stat(descriptor); err == nil {
				size += info.Size()
			}
		}
	}
	return size
}

// request returns what comes before length bytes of content in a spamd request.
func request(verb string, length int, headers ...string) []byte {
	lines := append([]string{verb + " SPAMC/1.5"}, headers...)
	return fmt.Appendf(nil, "%s\r\nContent-length: %d\r\n\r\n", strings.Join(lines, "\r\n"), length)
}

// ask sends the pieces of a spamd request, with a pause between them. It returns
// the start of the reply, which is empty if there was none.
func (d *daemon) ask(pause time.Duration, pieces ...[]byte) string {
	conn, err := net.DialTimeout("tcp", d.spamd, clientPatience)
	if err != nil {
		return ""
	}
	defer func() { _ = conn.Close() }()
	check(conn.SetDeadline(time.Now().Add(clientPatience)))
	for _, piece := range pieces {
		_, _ = conn.Write(piece) // a refusal may come before all is sent
		time.Sleep(pause)
	}
	const start = 200
	reply, _ := io.ReadAll(io.LimitReader(conn, start))
	_, _ = io.Copy(io.Discard, conn)
	return string(reply)
}

// judges reports whether a spamd request got a verdict.
func (d *daemon) judges(verb string, content []byte, headers ...string) bool {
	return strings.Contains(d.ask(0, request(verb, len(content), headers...), content), "EX_OK\r\nSpam: ")
}

// explains reports whether a message got an explanation.
func (d *daemon) explains(message []byte) bool { return d.post("/explain", message) }

// post reports whether an HTTP request succeeded.
func (d *daemon) post(path string, message []byte) bool {
	client := http.Client{Timeout: clientPatience}
	request := must(http.NewRequest(http.MethodPost, "http://"+d.http+path, bytes.NewReader(message)))
	request.Header = http.Header{"Content-Type": {"message/rfc822"}, "Authorization": {"Bearer " + token}}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode == http.StatusOK
}

// learns reports whether a correction was acknowledged.
func (d *daemon) learns(user, label string, message []byte) bool {
	return strings.Contains(d.ask(0, request("TELL", len(message), "User: "+user, "Set: local", "Message-class: "+label), message), "DidSet")
}

// forgets reports whether the shared model knew a message, and has forgotten it.
func (d *daemon) forgets(message []byte) bool {
	return strings.Contains(d.ask(0, request("TELL", len(message), "Remove: local"), message), "DidRemove")
}

// refits adds a class to the shared model if n is even, and otherwise takes it away again.
func (d *daemon) refits(n int) bool {
	return d.post([...]string{"/learn?label=other", "/forget"}[n%2], []byte("Subject: other\n\nthe only one of its class"))
}
