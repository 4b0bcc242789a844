package httpapi

import (
	"fmt"
	"net/http"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/internal/program"
)

func (s *Server) classify(w http.ResponseWriter, who server.Request, in *input) error {
	v, err := s.core.Classify(who, in.doc, nil, in.priors()...)
	if err == nil {
		body := result{Result: program.NewResult("", v.Result)}
		body.Score = amend(&body.Result, v)
		reply(w, http.StatusOK, body)
	}
	return err
}

func (s *Server) explain(w http.ResponseWriter, who server.Request, in *input) error {
	var e classifier.Explanation
	v, err := s.core.Classify(who, in.doc, &e, in.priors()...)
	if err == nil {
		body := explanation{Explanation: program.NewExplanation("", e)}
		body.Score = amend(&body.Result, v)
		reply(w, http.StatusOK, body)
	}
	return err
}

// amend gives r the verdict that the other protocols give, and returns the
// points if the model is a spam filter.
func amend(r *program.Result, v server.Verdict) *float64 {
	if !v.OfSpam {
		return nil
	}
	r.Verdict, r.Reason = v.Verdict, v.Reason
	return &v.Points
}

func (s *Server) learn(w http.ResponseWriter, who server.Request, in *input) error {
	outcome, err := s.core.Learn(who, in.Label, in.doc)
	return replyChange(w, outcome, err)
}

func (s *Server) forget(w http.ResponseWriter, who server.Request, in *input) error {
	outcome, err := s.core.Forget(who, in.doc)
	return replyChange(w, outcome, err)
}

func replyChange(w http.ResponseWriter, outcome server.Outcome, err error) error {
	if err == nil {
		reply(w, http.StatusOK, change{outcome, outcome.Changed()})
	}
	return err
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request, _ *server.Request) error {
	if err := s.core.Health(); err != nil {
		return fmt.Errorf("%w: %w", err, server.ErrTryLater)
	}
	reply(w, http.StatusOK, status{"ok", program.Version()})
	return nil
}
