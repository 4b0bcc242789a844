// Package httpapi is the front end for HTTP and JSON: classify, explain, learn
// and forget for a model of any kind, a health check, and Prometheus metrics.
package httpapi

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/models"
)

const (
	protocol  = "http"
	idleTime  = 2 * time.Minute // between the requests of a connection
	maxHeader = 32 << 10        // bytes
)

var (
	errNoToken = errors.New("learning over HTTP needs a token: start chaffd with --token-file")
	errToken   = errors.New("the token is missing or wrong: send the header Authorization: Bearer TOKEN")
	errBrowser = errors.New("web pages may not call this server: call it from your own back end, without an Origin header")
	errPath    = errors.New("there is no such path: POST to /classify, /explain, /learn or /forget, or GET /health or /metrics")
	errMethod  = errors.New("the method is wrong: POST to /classify, /explain, /learn or /forget, or GET /health or /metrics")
)

// A Server is a server.FrontEnd.
type Server struct {
	core   *server.Core
	token  string
	routes map[string]route
	http   *http.Server
}

// A handler writes a reply or returns an error. It adds the user to who.
type handler func(w http.ResponseWriter, r *http.Request, who *server.Request) error

type route struct {
	method string
	serve  handler
}

// New returns a Server. Learning and forgetting need the token, and are refused
// if it is empty.
func New(core *server.Core, token string) *Server {
	s := &Server{core: core, token: token}
	metrics := promhttp.HandlerFor(core.Metrics.Registry, promhttp.HandlerOpts{})
	s.routes = map[string]route{
		"/classify": {http.MethodPost, s.withInput(s.classify)},
		"/explain":  {http.MethodPost, s.withInput(s.explain)},
		"/learn":    {http.MethodPost, s.withToken(s.withDigest(s.learn))},
		"/forget":   {http.MethodPost, s.withToken(s.withDigest(s.forget))},
		"/health":   {http.MethodGet, s.health},
		"/metrics": {http.MethodGet, func(w http.ResponseWriter, r *http.Request, _ *server.Request) error {
			metrics.ServeHTTP(w, r)
			return nil
		}},
	}
	s.http = &http.Server{
		Handler: s, ReadTimeout: core.Timeout, IdleTimeout: idleTime, MaxHeaderBytes: maxHeader,
		WriteTimeout: core.Timeout, // which a reply starts again
		ErrorLog:     slog.NewLogLogger(core.Log.Handler(), slog.LevelWarn),
	}
	return s
}

// Serve implements server.FrontEnd.
func (s *Server) Serve(listener net.Listener) error {
	refusal := fmt.Sprintf("HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n{\"error\":%q}\n", server.ErrBusy)
	if err := s.http.Serve(s.core.Limit(listener, protocol, refusal)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Shutdown implements server.FrontEnd.
func (s *Server) Shutdown(ctx context.Context) error { return s.http.Shutdown(ctx) }

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w = timedReply{w, s.core.Timeout}
	who := server.Request{Protocol: protocol}
	var err error
	switch route, ok := s.routes[r.URL.Path]; {
	case !ok:
		err = errPath
	case r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet):
		w.Header().Set("Allow", route.method)
		err = errMethod
	case r.Header.Get("Origin") != "":
		// Browsers name the page in every POST, even once its DNS points here.
		err = errBrowser
	default:
		err = route.serve(w, r, &who)
	}
	if err != nil {
		s.core.Failed(who, err)
		reply(w, statusOf(err), map[string]string{"error": err.Error()})
	}
}

// A timedReply has the whole timeout to be sent, however long its request waited.
type timedReply struct {
	http.ResponseWriter
	timeout time.Duration
}

func (w timedReply) WriteHeader(code int) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.timeout)) // if this fails, so does the write
	w.ResponseWriter.WriteHeader(code)
}

func statusOf(err error) int {
	is := func(target error) bool { return errors.Is(err, target) }
	switch {
	case is(errPath):
		return http.StatusNotFound
	case is(errMethod):
		return http.StatusMethodNotAllowed
	case is(errToken):
		return http.StatusUnauthorized
	case is(errNoToken), is(errBrowser), is(server.ErrLearningOff):
		return http.StatusForbidden
	case is(os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout
	case is(server.ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case is(server.ErrRequest), is(classifier.ErrLabel), is(classifier.ErrNoText):
		return http.StatusBadRequest
	case is(classifier.ErrReadOnly), is(models.ErrReplica):
		return http.StatusConflict
	case is(server.ErrTryLater):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// withToken refuses a change before its document is read.
func (s *Server) withToken(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request, who *server.Request) error {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(s.token)) // to hide the length too
		switch {
		case s.core.Learner == nil:
			return server.ErrLearningOff
		case s.token == "":
			return errNoToken
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			return errToken
		}
		return next(w, r, who)
	}
}

// A change is the reply to learning or forgetting.
type change struct {
	Outcome server.Outcome `json:"outcome"`
	Changed bool           `json:"changed"`
}

func reply[Body map[string]string | change | json.RawMessage](w http.ResponseWriter, code int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}
