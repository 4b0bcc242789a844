package httpapi

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/internal/program"
)

func (s *Server) classify(w http.ResponseWriter, who server.Request, in *input) error {
	j, err := s.core.Judge(who, in.doc, nil, in.priors()...)
	if err != nil {
		return err
	}
	return s.replyScored(w, j, j.Result)
}

func (s *Server) explain(w http.ResponseWriter, who server.Request, in *input) error {
	return in.copying(s.core, func() error { // since the reply may name every word
		var e classifier.Explanation
		j, err := s.core.Judge(who, in.doc, &e, in.priors()...)
		if err != nil {
			return err
		}
		return s.replyScored(w, j, e)
	})
}

// replyScored sends a result, with its points if the model is a spam filter: one
// for mail that has the class spam, or may be yet to get it.
func (s *Server) replyScored(w http.ResponseWriter, j spam.Judgement, result json.Marshaler) error {
	points, classes := map[string]float64{}, j.Result.Probabilities()
	_, hasSpam := classes[classifier.Spam]
	mayGetSpam := len(classes) == 0 || len(classes) == 1 && j.Result.Label == classifier.Ham
	if (hasSpam || mayGetSpam) && s.core.ReadsMail() {
		points["score"] = j.Points
	}
	body, err := program.Join(result, points)
	if err == nil {
		reply(w, http.StatusOK, body)
	}
	return err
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
	reply(w, http.StatusOK, map[string]string{"status": "ok", "version": program.Version()})
	return nil
}
