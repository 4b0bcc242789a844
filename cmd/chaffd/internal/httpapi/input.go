package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/corpus"
)

// An input is a document and what is said about it, in the query or in JSON.
type input struct {
	Text     *string            `json:"text"`
	Label    string             `json:"label"`
	User     string             `json:"user"`
	ID       string             `json:"id"`
	Features []string           `json:"features"`
	Priors   map[string]float64 `json:"priors"`

	doc     classifier.Document
	mayCopy bool // it has had its turn for memory
}

// copying is Core.Copying, but waits only once for one input.
func (in *input) copying(core *server.Core, use func() error) error {
	if in.mayCopy {
		return use()
	}
	in.mayCopy = true
	return core.Copying(server.Size(in.doc), use)
}

// maxJSON bounds a body in JSON, which is decoded in memory.
const maxJSON = server.InMemory

// An action answers a request, given its input.
type action func(http.ResponseWriter, server.Request, *input) error

// withDigest is withInput for an action that may wait long, and so must hold no text.
func (s *Server) withDigest(act action) handler {
	return func(w http.ResponseWriter, r *http.Request, who *server.Request) error {
		var digested input
		err := s.withInput(func(_ http.ResponseWriter, who server.Request, in *input) (err error) {
			digested.Label = in.Label
			digested.doc, err = s.core.Digest(who, in.doc)
			return err
		})(w, r, who)
		if err != nil {
			return err
		}
		return act(w, *who, &digested)
	}
}

// withInput reads the request for an action.
func (s *Server) withInput(act action) handler {
	return func(w http.ResponseWriter, r *http.Request, who *server.Request) error {
		var in input
		if err := in.setQuery(r.URL.RawQuery); err != nil {
			return err
		}
		who.User = in.User
		body := s.core.NewMessage()
		defer body.Release()
		isJSON, err := readBody(r, body)
		if err != nil {
			return err
		}
		in.doc = body.Document()
		proceed := func() error {
			who.User, in.doc.ID, in.doc.Features = in.User, in.ID, in.Features
			return act(w, *who, &in)
		}
		if !isJSON {
			return proceed()
		}
		if server.Size(in.doc) > maxJSON {
			return fmt.Errorf("%w: JSON is limited to %d bytes, so send the document itself as the body", server.ErrTooLarge, maxJSON)
		}
		return in.copying(s.core, func() error {
			if err := in.setJSON(body); err != nil {
				return err
			}
			return proceed()
		})
	}
}

func readBody(r *http.Request, body *server.Message) (isJSON bool, err error) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if r.Header.Get("Content-Encoding") != "" || mediaType == "multipart/form-data" {
		return false, badRequest("send the document itself as the body, not compressed and not in a form")
	}
	if err := body.Fits(r.ContentLength); err != nil {
		return false, err
	}
	_, err = body.ReadFrom(r.Body)
	return mediaType == "application/json", err
}

// badRequest is for texts that quote nothing from the request, since they are logged.
func badRequest(text string) error { return fmt.Errorf("%w: %s", server.ErrRequest, text) }

// setQuery refuses what it does not know, lest a misspelt user train everyone's model.
func (in *input) setQuery(raw string) error {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return badRequest("the query is malformed: percent-encode its values")
	}
	for name, values := range query {
		switch name {
		case "label":
			in.Label = values[0]
		case "user":
			in.User = values[0]
		case "id":
			in.ID = values[0]
		case "feature":
			in.Features = values
		case "prior":
			in.Priors = map[string]float64{}
			for _, prior := range values {
				i := strings.LastIndexByte(prior, '=')
				p, err := strconv.ParseFloat(prior[i+1:], 64)
				if i < 0 || err != nil {
					return badRequest("write a prior as CLASS=PROBABILITY, such as prior=spam=0.2")
				}
				in.Priors[prior[:i]] = p
			}
		default:
			return badRequest("the query has an unknown parameter: use label, user, id, feature and prior")
		}
	}
	return nil
}

func (in *input) setJSON(body *server.Message) error {
	data, err := body.Bytes()
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(in)
	if _, more := decoder.Token(); err != nil || !errors.Is(more, io.EOF) {
		return badRequest(`send one JSON object with "text" and, if need be, "label", "user" and "id" (strings), "features" (a list of strings) and "priors" (class to number)`)
	}
	in.doc = classifier.Document{}
	if in.Text != nil {
		in.doc.Data = []byte(*in.Text)
	} else if in.ID == "" && len(in.Features) == 0 {
		return badRequest(`give the document as "text"`)
	}
	return nil
}

func (in *input) priors() (priors []classifier.Prior) {
	for _, class := range slices.Sorted(maps.Keys(in.Priors)) {
		priors = append(priors, classifier.Prior{Class: corpus.NormalLabel(class), Probability: in.Priors[class]})
	}
	return priors
}
