package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

func TestFirstRun(t *testing.T) {
	d := start(t)
	d.expect(t, "spam", mailtest.Spam(t), "unsure 0.0")
	d.expect(t, "GTUBE", "Subject: test\n\n"+spam.GTUBE, "spam 50.0")
	if reply, _ := servertest.Exchange(d.spamd, servertest.Spamd("TELL", "a", "Set: local", "Message-class: spam")); !strings.Contains(reply, "--allow-learn") {
		t.Errorf("learning is not off: %q", reply)
	}
	if info, err := os.Stat(d.spamd); err != nil || info.Mode().Perm() != 0o660 {
		t.Errorf("the socket is %v, %v", info, err)
	}
	if files, err := os.ReadDir(d.dir); len(files) != 3 {
		t.Errorf("beside its sockets, it made some of %v, %v", files, err)
	}

	// It follows the model file without a restart.
	testkit.Check(t, command(t, "chaff", d.dir, "train", "--ham", "../../examples/ham.mbox", "--spam", "../../examples/spam.mbox").Run())
	if got, err := d.askSpamd(mailtest.Spam(t)); !strings.HasPrefix(got, "spam ") {
		t.Errorf("after training the answer is %s, %v", got, err)
	}
	d.stop(t)
	if log := d.log.String(); !strings.Contains(log, "msg=classified protocol=milter verdict=spam") || strings.Contains(log, "GTUBE") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestDrain(t *testing.T) {
	d := start(t, "-m", mailtest.Model(t))
	request := servertest.Spamd("CHECK", mailtest.Spam(t))
	conn, err := servertest.Begin(d.spamd, request[:100])
	testkit.Check(t, err)
	mta, err := servertest.DialMilter(d.milter)
	testkit.Check(t, err)
	eventually(t, "the request is under way", func() bool {
		n, _ := d.metric(`chaff_connections{protocol="spamd"}`)
		return n == 1
	})

	testkit.Check(t, d.cmd.Process.Signal(syscall.SIGTERM))
	eventually(t, "the sockets are gone", func() bool {
		files, _ := os.ReadDir(d.dir)
		return len(files) == 0
	})
	if reply, err := servertest.Finish(conn, request[100:]); !strings.Contains(reply, "Spam: True") {
		t.Errorf("spamd answered %q, %v", reply, err)
	}
	if _, header, err := mta.Send(mailtest.Spam(t)); err != nil || header[0].Value != " YES" {
		t.Errorf("the milter answered %v, %v", header, err)
	}
	testkit.Check(t, mta.Close())
	testkit.Check(t, d.cmd.Wait())
}

func TestUsageErrors(t *testing.T) {
	dir := servertest.SocketDir(t)
	short, socket := filepath.Join(dir, "short"), filepath.Join(dir, "socket")
	testkit.Check(t, os.WriteFile(short, []byte("secret\n"), 0o600))
	for args, want := range map[string]string{
		"--mistake":                   "see chaffd --help",
		"model":                       "only options",
		"-m " + dir + "/missing":      "chaff train",
		"-m " + short:                 "not a chaff model",
		"--users " + short:            "not a folder",
		"--reject 4 --milter :0":      "where spam begins",
		"--reject 9":                  "with --milter",
		"--token-file " + short:       "at least 16",
		"--socket-mode 999":           "octal",
		"--log-level loud":            "info, warn or error",
		"--max-size 0":                "in MiB",
		"--timeout 0":                 "above 0",
		"--milter " + socket:          "another address",
		"--http " + dir + "/no/there": "folder that exists",
	} {
		cmd := command(t, "chaffd", dir, append([]string{"--spamd", socket}, strings.Fields(args)...)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("%s: it printed %q and exited %d, want %q", args, out, cmd.ProcessState.ExitCode(), want)
		}
	}
}

func TestSameVerdictEverywhere(t *testing.T) {
	path := mailtest.Model(t)
	d, model := start(t, "-m", path), mailtest.Open(t, path)
	for _, message := range []string{mailtest.Spam(t), mailtest.Ham(t), mailtest.Ham(t) + spam.GTUBE, mailtest.Spam(t) + strings.Repeat("filler\n", 200_000)} {
		want := judge(t, model, message)
		d.expect(t, message[:40], message, want)
		filter := command(t, "chaff", d.dir, "filter", "-m", path)
		filter.Stdin = strings.NewReader(message)
		if out, err := filter.Output(); answerIn(string(out)) != want {
			t.Errorf("chaff filter gives %s, %v, want %s", answerIn(string(out)), err, want)
		}
	}
	d.stop(t)
}

func TestSameVerdictOnCorpora(t *testing.T) {
	path := mailtest.Train(t, corpus.Source{Path: testkit.Public(t, "spamassassin/index-train")})
	d, model := start(t, "-m", path, "--log-level", "warn"), mailtest.Open(t, path)
	var paths, verdicts []string
	for _, name := range []string{"spamassassin", "recent-spam", "enron1", "enron2", "enron3"} {
		testkit.Files(t, name, func(path string, content []byte) {
			message := string(content)
			if strings.HasPrefix(filepath.Base(path), "index") {
				return
			}
			paths, verdicts = append(paths, path), append(verdicts, strings.Fields(judge(t, model, message))[0])
			// These lack the empty line, so a mail server would make fields of some of the body.
			if strings.HasPrefix(name, "enron") {
				message = strings.Replace(message, "\n", "\n\n", 1)
			}
			d.expect(t, path, message, judge(t, model, message))
		})
	}
	d.stop(t)

	const batch = 1000
	for start := 0; start < len(paths); start += batch {
		some := paths[start:min(start+batch, len(paths))]
		out, err := command(t, "chaff", d.dir, append([]string{"classify", "--json", "-m", path}, some...)...).Output()
		testkit.Check(t, err)
		lines := json.NewDecoder(strings.NewReader(string(out)))
		for i := range some {
			var got struct{ Source, Verdict string }
			if testkit.Check(t, lines.Decode(&got)); got.Verdict != verdicts[start+i] {
				t.Errorf("%s: chaff classify gives %s, want %s", got.Source, got.Verdict, verdicts[start+i])
			}
		}
	}
	if !slices.Contains(verdicts, classifier.Spam) || !slices.Contains(verdicts, classifier.Ham) {
		t.Error("the corpora gave no spam, or no ham")
	}
}
