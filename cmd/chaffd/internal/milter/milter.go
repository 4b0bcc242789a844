// Package milter is the front end for Postfix and Sendmail, which show it each
// message while they receive it. A message may have many recipients, so it is
// judged by the shared model.
package milter

import (
	"context"
	"errors"
	"net"

	"github.com/d--j/go-milter"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
)

const protocol = "milter"

const (
	neededActions = milter.OptAddHeader | milter.OptChangeHeader

	// Each of these saves a round trip or keeps a byte, and none is needed.
	wantedOptions = milter.OptNoConnect | milter.OptNoHelo | milter.OptNoRcptTo | milter.OptNoData | milter.OptNoUnknown |
		milter.OptNoHeaderReply | milter.OptNoEOHReply | milter.OptNoBodyReply | milter.OptHeaderLeadingSpace
)

// A Server is a server.FrontEnd.
type Server struct {
	core    *server.Core
	library *milter.Server
}

// New returns a Server that stamps mail and, unless rejectAt is 0, rejects spam
// that has that many points.
func New(core *server.Core, rejectAt float64) *Server {
	return &Server{core, milter.NewServer(
		milter.WithMilter(func() milter.Milter { return &session{core: core, rejectAt: rejectAt} }),
		milter.WithActions(neededActions),
		milter.WithProtocols(wantedOptions),
		milter.WithMacroRequest(milter.StageMail, []milter.MacroName{milter.MacroAuthAuthen, milter.MacroQueueId}),
		milter.WithMacroRequest(milter.StageEOM, []milter.MacroName{milter.MacroQueueId}),
		milter.WithNegotiationCallback(negotiate),
		milter.WithWriteTimeout(core.Timeout),
	)}
}

// negotiate takes what the mail server offers of what is wanted, where the
// library would insist on all of it.
func negotiate(version, newest uint32, offeredActions, actions milter.OptAction, offered, wanted milter.OptProtocol, _ milter.DataSize) (uint32, milter.OptAction, milter.OptProtocol, milter.DataSize, error) {
	var err error
	if offeredActions&neededActions != neededActions {
		err = errors.New("the mail server does not let milters edit the header: in Postfix, set milter_protocol = 6")
	}
	return min(version, newest), actions & offeredActions, wanted & offered, milter.DataSize64K, err
}

// Serve implements server.FrontEnd. A connection past the limit is closed, which
// leaves the mail server to its default action.
func (s *Server) Serve(listener net.Listener) error {
	err := s.library.Serve(guardedListener{s.core.Limit(listener, protocol, ""), s.core})
	if errors.Is(err, milter.ErrServerClosed) {
		return listener.Close()
	}
	return err
}

// Shutdown implements server.FrontEnd. It waits for SMTP sessions to end.
func (s *Server) Shutdown(ctx context.Context) error { return s.library.Shutdown(ctx) }
