package cluster

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/models"
)

// A snapshot is a tar archive of the journal, unless that is empty, the personal
// models and then the shared one, without their checkpoints. A copy that is kept
// aside has the same layout, in a folder whose name has keptMark.
const (
	journalName = "journal"
	sharedName  = "model.chaff"
	usersFolder = "users/"
	keptMark    = ".kept-"
)

// A member is a file, and its name in an archive.
type member struct{ name, path string }

func (r replica) members() ([]member, error) {
	paths, err := r.store.Personal()
	var all []member
	for _, path := range paths {
		all = append(all, member{usersFolder + filepath.Base(path), path})
	}
	return append(all, member{sharedName, r.shared()}), err
}

// pack writes a snapshot, and returns a fingerprint of it. Writing a model
// verifies its checksums, so damage does not spread.
func (r replica) pack(w io.Writer, history journal) (fingerprint string, err error) {
	all, err := r.members()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	archive := tar.NewWriter(io.MultiWriter(sum, w))
	add := func(name string, data []byte) error {
		err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(data))})
		if err == nil {
			_, err = archive.Write(data)
		}
		return err
	}
	if len(history) > 0 {
		if err := add(journalName, history.encode()); err != nil {
			return "", err
		}
	}
	var model bytes.Buffer
	write := func(f *models.File) error {
		model.Reset()
		return f.View(func(m *classifier.Model) error { return models.Write(&model, m) })
	}
	for _, m := range all {
		if m.name == sharedName {
			err = r.store.Read("", write) // which stands in for a missing file
		} else {
			err = open(m.path, write)
		}
		if err == nil {
			err = add(m.name, model.Bytes())
		}
		if err != nil {
			return "", err
		}
	}
	err = archive.Close()
	return hex.EncodeToString(sum.Sum(nil))[:nameSize], err
}

func (r replica) fingerprint() (string, error) { return r.pack(io.Discard, nil) }

// unpack calls visit with each model of a snapshot, and the path that it has
// on this host. It returns the snapshot's journal.
func (r replica) unpack(snapshot io.Reader, visit func(path string, m *classifier.Model) error) (history journal, err error) {
	archive := tar.NewReader(snapshot)
	for {
		header, err := archive.Next()
		var data []byte
		if err == nil {
			data, err = io.ReadAll(archive)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the snapshot: %w", err)
		}
		if header.Name == journalName {
			history = parseJournal(data)
			continue
		}
		path, err := r.pathOf(header.Name)
		if err != nil {
			return nil, err
		}
		m, err := models.Decode(data)
		if err != nil {
			return nil, fmt.Errorf("reading %s from the snapshot: %w", header.Name, err)
		}
		if err := visit(path, m); err != nil || header.Name == sharedName {
			return history, err
		}
	}
}

// pathOf returns where a model of a snapshot belongs on this host.
func (r replica) pathOf(member string) (string, error) {
	name, personal := strings.CutPrefix(member, usersFolder)
	switch {
	case member == sharedName:
		return r.shared(), nil
	case r.store.Users() == "":
		return "", errNoUsers
	case !personal || !r.store.IsPersonal(name):
		return "", fmt.Errorf("the snapshot holds %q, which cannot be a personal model here", member)
	}
	return filepath.Join(r.store.Users(), name), nil
}

// install replaces the host's files with a snapshot, which fetch writes. It
// changes none until it has read the whole snapshot and has copied them to the
// folder kept. If it is interrupted after that, they are incomplete.
func (r replica) install(at position, fetch func(io.Writer) error) (kept string, err error) {
	for _, folder := range [...]string{filepath.Dir(r.shared()), filepath.Clean(r.store.Users())} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return "", err
		}
	}
	spool, err := os.CreateTemp(filepath.Dir(r.shared()), ".snapshot")
	if err != nil {
		return "", err
	}
	defer func() { _ = spool.Close() }() // it has no name
	if err := os.Remove(spool.Name()); err != nil {
		return "", err
	}
	if err := fetch(spool); err != nil {
		return "", err
	}
	each := func(visit func(string, *classifier.Model) error) (journal, error) {
		return r.unpack(io.NewSectionReader(spool, 0, math.MaxInt64), visit)
	}
	coming := map[string]bool{}
	history, err := each(func(path string, _ *classifier.Model) error { coming[path] = true; return nil })
	if err != nil {
		return "", err
	}
	if kept, err = r.setAside(at.origin, coming); err != nil {
		return kept, err
	}
	if err := r.replaceJournal(history); err != nil {
		return kept, err
	}
	_, err = each(func(path string, m *classifier.Model) error {
		to := checkpoint{position: at}
		if path == r.shared() {
			to.tally = uint64(len(coming)-1) * to.tallyTerm()
		}
		return overwrite(path, to.stored(), m)
	})
	return kept, err
}

// setAside copies the files aside, marks them as incomplete, and removes those
// for which no replacement is coming.
func (r replica) setAside(origin string, coming map[string]bool) (kept string, err error) {
	all, err := r.members()
	if err != nil {
		return "", err
	}
	missing := absent(r.shared())
	if missing {
		all = all[:len(all)-1]
	}
	if len(all) == 0 {
		return "", nil
	}
	if kept, err = r.keep(all); err != nil {
		return "", fmt.Errorf("copying the models aside: %w", err)
	}
	if !missing {
		err = moveFile(r.shared(), checkpoint{beginning(origin), noTally}.stored())
	}
	for _, m := range all {
		if err == nil && !coming[m.path] {
			err = os.Remove(m.path)
		}
	}
	return kept, err
}

// keep copies models, and last the journal, to a folder beside the shared model.
// The folder is named for their content, so trying again makes no second copy.
func (r replica) keep(all []member) (folder string, err error) {
	if !absent(r.journalPath()) {
		all = append(slices.Clip(all), member{journalName, r.journalPath()})
	}
	sum := sha256.New()
	for _, m := range all {
		if err := m.copy(sum); err != nil {
			return "", err
		}
	}
	folder = fmt.Sprintf("%s%s%x", r.shared(), keptMark, sum.Sum(nil)[:8])
	if err := os.MkdirAll(filepath.Join(folder, usersFolder), 0o700); err != nil {
		return "", err
	}
	for _, m := range all {
		if err := models.Create(filepath.Join(folder, m.name), m.copy); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return folder, nil
}

func (m member) copy(w io.Writer) error {
	file, err := os.Open(m.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
