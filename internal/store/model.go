package store

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// A Model is a State that goroutines share. No call holds the locks of two.
type Model struct {
	Status
	Format int // of the bytes that it was read from

	// Buffers is for the classifier's use. The runtime points to a pool for two
	// collections, so one inside the model would keep all of that alive.
	Buffers *sync.Pool

	// Refusal, unless it is nil, is the answer to every attempt to change the
	// model. Like Status, it may be set only before the model is shared.
	Refusal error

	writing  sync.Mutex   // held throughout a change
	mu       sync.RWMutex // held to read state, or to alter or replace it
	state    *State
	snapshot atomic.Pointer[State] // nil unless it equals state
	saved    saved
}

// A Status says when a model was saved, and how far a replica has come.
type Status struct {
	Time     int64 // of the latest change, in Unix seconds; 0 if unknown
	Position Position
}

// A Position is a place in a stream of changes that several files follow. It is
// zero for a model that follows none.
type Position struct {
	Stream   string
	Sequence uint64
}

// NewModel returns the model of a state.
func NewModel(s *State) *Model {
	return &Model{Format: Version, Buffers: new(sync.Pool), state: s, saved: saved{image: s.image}}
}

// A Handle is embedded in a public type. It lets this module's packages reach
// the Model behind that type, and adds nothing to the type's API.
type Handle struct{ model *Model }

func (h *Handle) handle() *Handle { return h }

// A Holder is a type that embeds a Handle.
type Holder interface{ handle() *Handle }

// Of returns the model that h holds.
func Of(h Holder) *Model { return h.handle().model }

// Attach makes h hold m, and returns h.
func Attach[H Holder](h H, m *Model) H {
	h.handle().model = m
	return h
}

// Read calls read while nothing changes.
func (m *Model) Read(read func(*State) error) (err error) {
	defer recoverDamage(catchFaults(), &err)
	m.mu.RLock()
	defer m.mu.RUnlock()
	return read(m.state)
}

// Settings returns the model's settings.
func (m *Model) Settings() Settings {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.state.Settings
}

// Snapshot returns the state as it is now, to be read without a lock.
func (m *Model) Snapshot() *State {
	if s := m.snapshot.Load(); s != nil {
		return s
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	s := m.state.Clone()
	m.snapshot.Store(s)
	return s
}

// Write calls write as the only writer. Readers go on, so it may change the
// state only inside Alter, or replace it by Install.
func (m *Model) Write(write func(*State) error) (err error) {
	defer recoverDamage(catchFaults(), &err)
	m.writing.Lock()
	defer m.writing.Unlock()
	switch {
	case m.state.Exported:
		return fmt.Errorf("%w: it is an export, which has counts but no documents, so train the model that it was made from", ErrReadOnly)
	case m.Refusal != nil:
		return m.Refusal
	}
	return write(m.state)
}

// Alter calls alter while no one reads.
func (m *Model) Alter(alter func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.snapshot.Store(nil)
	alter()
}

// Install replaces the state.
func (m *Model) Install(s *State) { m.Alter(func() { m.state = s }) }

// Follow moves a replica on to a position, and lets it be changed. It does
// nothing, and reports false, if the model is already there or further.
func (m *Model) Follow(to Position) bool {
	if m.Position.Stream == to.Stream && m.Position.Sequence >= to.Sequence {
		return false
	}
	m.Position, m.Refusal = to, nil
	return true
}
