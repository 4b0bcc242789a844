package server

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/models"
)

// The default limits on personal models.
const (
	DefaultMaxOpen      = 256
	DefaultMaxUsersSize = 16 << 30
)

// maxOpenSize bounds the bytes in the personal models that stay open, since
// they are mapped into memory.
const maxOpenSize = 128 << 20

// StoreConfig says where the models are.
type StoreConfig struct {
	Model      string // the shared one
	MayBeEmpty bool   // it need not exist until something is learned
	Users      string // the folder of personal models; if empty, everyone has the shared one
	MaxOpen    int    // personal models that stay open between requests; 0 for the default

	MaxUsersSize int64 // of all personal models, in bytes; 0 for the default
}

// A Store has the shared model and the personal ones over it. It is safe for
// concurrent use, and is the Learner that changes local files.
type Store struct {
	config   StoreConfig
	shared   *models.File
	updating lanes
	quota    quota

	mu       sync.Mutex
	open     map[string]*personal // by path
	openSize int64                // the sum of their sizes
	clock    uint64
}

type personal struct {
	file    *models.File
	size    int64  // when it was last asked for
	holders int    // requests that are using it, and Store.open
	used    uint64 // Store.clock when it was last asked for
}

// OpenStore opens the shared model. It creates nothing.
func OpenStore(config StoreConfig) (*Store, error) {
	config.MaxOpen = cmp.Or(config.MaxOpen, DefaultMaxOpen)
	config.MaxUsersSize = cmp.Or(config.MaxUsersSize, DefaultMaxUsersSize)
	if info, err := os.Stat(config.Users); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: give --users the folder for personal models", config.Users)
	}
	shared, err := models.Open(config.Model)
	if errors.Is(err, fs.ErrNotExist) {
		if !config.MayBeEmpty {
			return nil, fmt.Errorf("there is no model at %s: create it with chaff train, or start an empty one with --allow-learn", config.Model)
		}
		shared, err = models.OpenOrNew(config.Model, classifier.Settings{})
	}
	if err != nil {
		return nil, err
	}
	return &Store{config: config, shared: shared, updating: updatingLanes(), open: map[string]*personal{}}, nil
}

// Close closes the models.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path := range s.open {
		s.evict(path)
	}
	return s.shared.Close()
}

// Read calls use with the file that judges a user's mail: their own over the
// shared one or, until they have taught it something, the shared one.
func (s *Store) Read(user string, use func(*models.File) error) error {
	user = s.User(user)
	if user == "" || s.lacks(user) {
		return use(s.shared)
	}
	return s.withPersonal(user, use)
}

// View is File.View for the file that Read gives.
func (s *Store) View(user string, use func(*classifier.Model) error) error {
	return s.Read(user, func(f *models.File) error { return f.View(use) })
}

// Update is File.Update for the model that a user's corrections go to. The
// first change creates the file, and its folder.
func (s *Store) Update(user string, change func(*classifier.Model) error) error {
	user = s.User(user)
	path := s.Path(user)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot make the model's folder, so create it for chaffd's user: %w", err)
	}
	size := fileSize(path)
	var lane slots // taken only with the file's lock, so that waiting for that holds up no other model
	defer func() { lane.release() }()
	inLane := func(m *classifier.Model) error {
		lane = s.updating.enter(size)
		return change(m)
	}
	if size > s.updating.maxMedium {
		defer freeAfterRewrite(path)()
	}
	if user == "" {
		return s.shared.Update(inLane)
	}
	defer func() { s.quota.resized(size, fileSize(path)) }()
	return s.withPersonal(user, func(f *models.File) error { return f.Update(inLane) })
}

// freeAfterRewrite returns a function that gives free memory back to the system
// if a file has been replaced since. Building a large one takes a few huge
// blocks, which the next would otherwise find in use or split up.
func freeAfterRewrite(path string) func() {
	before, _ := os.Stat(path) // a file that is missing is not the same
	return func() {
		if after, _ := os.Stat(path); !os.SameFile(before, after) {
			debug.FreeOSMemory()
		}
	}
}

// Change implements Learner.
func (s *Store) Change(user string, batch []Change) (results []Result, err error) {
	if batch[0].Label == "" && s.lacks(user) {
		return Alike(len(batch), Unknown), nil
	}
	err = s.Update(user, func(m *classifier.Model) error {
		results, err = Apply(m, batch)
		return err
	})
	return results, err
}

// lacks reports whether a user's model has no file. If it is open all the same
// it is dropped, since the shared model's settings may change before it is made.
func (s *Store) lacks(user string) bool {
	path := s.Path(user)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return false // opening it reports any other error
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evict(path)
	return true
}

func (s *Store) withPersonal(user string, use func(*models.File) error) error {
	path := s.Path(user)
	p := s.hold(path, nil)
	if p == nil {
		file, err := models.OpenPersonal(path, s.shared)
		if err != nil {
			return err
		}
		p = s.hold(path, file)
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		p.release()
	}()
	return use(p.file)
}

// hold returns the open model at path, or nil. If opened is not nil it becomes
// that model. Those that were used longest ago make room for it.
func (s *Store) hold(path string, opened *models.File) *personal {
	size := fileSize(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	if opened != nil {
		s.evict(path)
		s.open[path] = &personal{file: opened, holders: 1}
	}
	p := s.open[path]
	if p == nil {
		return nil
	}
	s.clock++
	s.openSize += size - p.size
	p.size, p.used = size, s.clock
	p.holders++
	for len(s.open) > s.config.MaxOpen || len(s.open) > 1 && s.openSize > maxOpenSize {
		s.evict(s.oldest())
	}
	return p
}

func (s *Store) oldest() (oldest string) {
	for path, p := range s.open {
		if oldest == "" || p.used < s.open[oldest].used {
			oldest = path
		}
	}
	return oldest
}

func (s *Store) evict(path string) {
	if p := s.open[path]; p != nil {
		delete(s.open, path)
		s.openSize -= p.size
		p.release()
	}
}

func (p *personal) release() {
	p.holders--
	if p.holders == 0 {
		_ = p.file.Close() // every change was saved when it was made
	}
}

func (s *Store) openCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open)
}
