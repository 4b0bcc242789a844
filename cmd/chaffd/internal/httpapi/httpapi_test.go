package httpapi

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

const (
	token     = "0123456789abcdef"
	withToken = "Authorization: Bearer " + token
	asJSON    = "Content-Type: application/json; charset=utf-8"
)

// call checks the reply to a request such as "POST /classify".
func call(t *testing.T, s *Server, request, body string, code int, pattern string, headers ...string) {
	t.Helper()
	method, target, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		r.Header.Set(name, value)
	}
	if s.ServeHTTP(w, r); w.Code != code || !regexp.MustCompile(pattern).Match(w.Body.Bytes()) {
		t.Errorf("%s: the reply is %d %.500s, want %d %s", request, w.Code, w.Body, code, pattern)
	}
}

func TestMail(t *testing.T) {
	s, bad, good := New(servertest.Learning(t), token), mailtest.Spam(t), mailtest.Ham(t)
	call(t, s, "POST /classify", bad, 200, `^\{"label":"spam","verdict":"spam","probabilities":\{.*\},"log_odds":.*,"score":[\d.]+\}\n$`)
	call(t, s, "POST /classify?prior=Spam=1e-30", bad, 200, `"verdict":"ham"`)
	call(t, s, "POST /classify", good+spam.GTUBE, 200, `"verdict":"spam","reason":"it holds the GTUBE.*"score":50\}`)
	call(t, s, "POST /explain", good+spam.GTUBE, 200, `"verdict":"spam".*"bayes_factor":.*"features":\[\{"feature":`)
	call(t, s, "POST /classify", good+strings.Repeat("\n", 2*server.InMemory), 200, `"verdict":"ham"`)

	call(t, s, "POST /learn?label=spam&user=ann", good, 200, `^\{"outcome":"learned","changed":true\}`, withToken)
	call(t, s, "POST /forget", good, 200, `^\{"outcome":"unknown","changed":false\}`, withToken)
	call(t, s, "POST /forget?user=Ann", good, 200, `"forgotten"`, withToken)

	call(t, s, "GET /metrics", "", 200, `(?s)chaff_changes_total\{outcome="learned"\} 1\n.*chaff_verdicts_total\{protocol="http",verdict="spam"\} 3\n`)
	call(t, s, "GET /health", "", 200, `"status":"ok"`)
	testkit.Check(t, os.Remove(s.core.Store.Path("")))
	call(t, s, "GET /health", "", 503, `"error":`)
	call(t, s, "POST /classify", good, 500, `"error":`)
}

func TestText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tickets")
	file, err := models.OpenOrNew(path, classifier.Settings{Kind: tokenize.Text})
	testkit.Check(t, err)
	_, err = file.Learn("bug", classifier.Document{Data: []byte("the app crashes")})
	testkit.Check(t, err)
	store, err := server.OpenStore(server.StoreConfig{Model: path})
	testkit.Check(t, err)
	s := New(server.New(server.Config{Store: store, Learner: store}), token)

	call(t, s, "POST /learn", `{"text":"my invoice is wrong","label":" Billing","id":"7","features":["plan:pro"]}`, 200, `"learned"`, withToken, asJSON)
	call(t, s, "POST /classify", `{"text":"wrong invoice"}`, 200, `^\{"label":"Billing",.*"log_odds":[^,]+\}`, asJSON)
	call(t, s, "POST /classify", `{"text":"wrong invoice","priors":{"billing":1e-30}}`, 200, `"label":"bug"`, asJSON)
	call(t, s, "POST /explain?feature=plan:pro", "", 200, `"feature":"plan:pro"`)
	call(t, s, "POST /classify", spam.GTUBE, 200, `"verdict":"unsure"`)
	call(t, s, "POST /forget", `{"id":"7"}`, 200, `"forgotten"`, withToken, asJSON)
}

func TestGTUBEWithoutAModel(t *testing.T) {
	store, err := server.OpenStore(server.StoreConfig{Model: filepath.Join(t.TempDir(), "none"), MayBeEmpty: true})
	testkit.Check(t, err)
	call(t, New(server.New(server.Config{Store: store}), ""), "POST /classify", spam.GTUBE, 200, `"verdict":"spam"`)
}

func TestLearningIsGuarded(t *testing.T) {
	core := servertest.Learning(t)
	for _, request := range []string{"POST /learn?label=spam", "POST /forget"} {
		call(t, New(server.New(server.Config{Store: core.Store}), token), request, "a", 403, "--allow-learn", withToken)
		call(t, New(core, ""), request, "a", 403, "--token-file", "Authorization: Bearer ")
		call(t, New(core, token), request, "a", 401, "Bearer")
		call(t, New(core, token), request, "a", 401, "Bearer", withToken+"0")
		call(t, New(core, token), request, "a", 403, "web pages", withToken, "Origin: https://example.org")
	}
}

func TestBadRequests(t *testing.T) {
	store := servertest.Store(t)
	s := New(server.New(server.Config{Store: store, Learner: store, MaxSize: 2 * server.InMemory}), token)
	call(t, s, "GET /", "", 404, "/classify")
	call(t, s, "GET /classify", "", 405, "POST")
	call(t, s, "POST /explain", "a", 403, "web pages", "Origin: null")
	call(t, s, "POST /learn", "a", 400, "name the document's class", withToken)
	call(t, s, "POST /learn?label=unsure", "a", 400, "another name", withToken)
	call(t, s, "POST /learn?label=spam&usr=ann", "a", 400, "unknown parameter", withToken)
	call(t, s, "POST /classify?prior=0.5", "a", 400, "CLASS=PROBABILITY")
	call(t, s, "POST /classify?prior=spam=1", "a", 400, "between 0 and 1")
	call(t, s, "POST /classify", "a", 400, "not compressed", "Content-Encoding: gzip")
	for _, body := range []string{"", "{}", `{"txet":"a"}`, `{"text":"a"} {}`, `{"text":1}`} {
		call(t, s, "POST /classify", body, 400, "text", asJSON)
	}
	call(t, s, "POST /classify", strings.Repeat(" ", server.InMemory+1), 413, "document itself", asJSON)
	call(t, s, "POST /classify", strings.Repeat(" ", 2*server.InMemory+1), 413, "--max-size")
}

func TestConnections(t *testing.T) {
	const start = "POST /classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\na"
	address := servertest.Start(t, New(server.New(server.Config{Store: servertest.Store(t), MaxConnections: 1, Timeout: time.Minute}), ""))
	first, err := servertest.Begin(address, start)
	testkit.Check(t, err)
	if reply, err := servertest.Exchange(address, start+"b"); !strings.HasPrefix(reply, "HTTP/1.1 503 ") {
		t.Errorf("past the limit the reply is %q, %v", reply, err)
	}
	if reply, err := servertest.Finish(first, ""); !strings.HasPrefix(reply, "HTTP/1.1 400 ") {
		t.Errorf("for a body that is cut short the reply is %q, %v", reply, err)
	}
}

// Any input gets JSON back, and is never the server's fault.
func FuzzInput(f *testing.F) {
	f.Add("user=ann&prior=spam=0.2&feature=a", "Subject: a\n\nb", false)
	f.Add("id=%zz", `{"text":"a","user":"b","id":"c","features":["d"],"priors":{"ham":0.5}}`, true)
	f.Add("prior=spam=NaN", `{"text":null,"id":"a"}`, true)
	s := New(server.New(server.Config{Store: servertest.Store(f)}), "")
	f.Fuzz(func(t *testing.T, query, body string, isJSON bool) {
		r, w := httptest.NewRequest(http.MethodPost, "/explain", strings.NewReader(body)), httptest.NewRecorder()
		if r.URL.RawQuery = query; isJSON {
			r.Header.Set("Content-Type", "application/json")
		}
		if s.ServeHTTP(w, r); w.Code >= 500 || !json.Valid(w.Body.Bytes()) {
			t.Errorf("the reply is %d %s", w.Code, w.Body)
		}
	})
}
