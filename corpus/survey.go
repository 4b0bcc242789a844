package corpus

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

// A survey is one look at a mail account. It finds each message's entry in the
// account's journal, and reads only those that the journal does not know.
type survey struct {
	file    *models.Companion // nil if there is no lasting name to keep a journal under
	journal *account.Journal
	seen    []*sighting

	isAccount bool // its source has turned out to be one
	filters   bool // it is a filter's
	unseen    int  // messages that came to a server's junk folder and left it since the last look

	// picks, if it is not nil, chooses the messages to read in place of the journal.
	picks func(item) bool
}

// A sighting is an account.Sighting, and the way to its message.
type sighting struct {
	account.Sighting
	survey *survey

	// These are its item's.
	Source    string
	open      func() (Document, error)
	stored    *Stored
	inAllMail bool

	isDue    bool // a filter is to judge it
	*content      // nil unless it has been read
}

// The content of a sighting is what is kept of its message.
type content struct {
	arrived       func() time.Time // as of an item
	from, subject string           // if it is to be judged

	digest     *tokenize.Digest // whose Packed is in the batch's spool
	packedAt   int64
	packedSize int
}

// surveys are those of the sources that may be accounts, by their real paths.
type surveys map[string]*survey

// JournalPath returns where Train keeps an account's journal for the model at path.
func JournalPath(path string, account Source) string { return journalPath(path, account.name()) }

func journalPath(model, account string) string {
	return fmt.Sprintf("%s.%08x.journal", model, uint32(xxhash.Sum64String(account)))
}

// openSurveys reads the journals of the model at path, and holds them until they
// are saved or closed. A new model starts with none, whatever its forerunner left.
func openSurveys(path string, isNew bool, sources []Source, warned func(string)) (surveys, error) {
	all := surveys{}
	for _, s := range sources {
		if s.Label == "" {
			all[s.name()] = &survey{journal: new(account.Journal)}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) { // one order, so that two runs cannot wait for each other
		if name == stdinPath {
			continue
		}
		v, journalPath := all[name], journalPath(path, name)
		var err error
		if v.file, err = models.OpenCompanion(journalPath); err != nil {
			all.close()
			return nil, err
		}
		if isNew {
			continue
		}
		if v.journal, err = account.DecodeJournal(v.file.Data); err != nil && warned != nil {
			warned(fmt.Sprintf("%s: %v, so moves since the last run are not seen as corrections", journalPath, err))
		}
	}
	return all, nil
}

func (all surveys) close() {
	for _, v := range all {
		if v.file != nil {
			v.file.Close()
		}
	}
}

func (v *survey) save() error {
	data := v.journal.Encode()
	if v.file == nil || bytes.Equal(data, v.file.Data) {
		return nil
	}
	return v.file.Save(data)
}

// inOrder returns the surveys of the sources that are accounts.
func (all surveys) inOrder() (found []*survey) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if v := all[name]; v.isAccount || v.journal.Looks > 0 {
			found = append(found, v)
		}
	}
	return found
}

// of returns the survey of a source, or of the account in which it is a folder of
// ham or of spam, or nil.
func (all surveys) of(s Source, kind tokenize.Kind) *survey {
	if len(all) == 0 {
		return nil
	}
	name := s.name()
	if s.Label == "" {
		return all[name]
	}
	if label := NormalLabel(s.Label); label != classifier.Ham && label != classifier.Spam {
		return nil
	}
	for root := filepath.Dir(name); root != filepath.Dir(root); root = filepath.Dir(root) {
		if v := all[root]; v != nil {
			if l, err := list(root); err == nil && l.isAccount(kind) {
				return v
			}
		}
	}
	return nil
}

// name returns the one name of a source, however it was given.
func (s Source) name() string {
	if _, place, isURL := strings.Cut(s.Path, "://"); isURL && s.Server != nil {
		return "//" + place // whatever the protocol
	}
	if s.Path == stdinPath || s.Server != nil {
		return s.Path
	}
	return realPath(s.Path)
}

// keyOf returns the key for a name, and the numbers that tell its bearers apart.
func keyOf(name string, a, b int64) account.Key {
	return account.Key(xxhash.Sum64(binary.AppendVarint(binary.AppendVarint(append(make([]byte, 0, 256), name...), a), b)))
}

// known returns the journal's entry for a message that need not be read, or nil.
func (v *survey) known(key account.Key) *account.Entry {
	if v.picks != nil {
		return nil
	}
	return v.journal.Keyed(key)
}

// see takes note of a message, and passes it on if it has to be read.
func (v *survey) see(it item, side account.Side, inInbox bool, pass func(Document) error) error {
	if v.picks != nil && !v.picks(it) {
		return it.Close()
	}
	s := &sighting{survey: v, Source: it.Source, open: it.open, stored: it.stored, inAllMail: it.inAllMail}
	s.Lies, s.Inbox, s.Unread, s.Labelled = side, inInbox, it.state.Unread, it.folder.Label == classifier.Ham
	s.Key, s.Place, s.Marked = it.lastingKey(), it.Place, it.state.Marked
	s.Entry = v.known(s.Key)
	if s.Entry != nil && s.open != nil {
		v.seen = append(v.seen, s)
		return nil
	}
	d, err := it.opened()
	if err != nil {
		return err
	}
	s.content = &content{arrived: it.arrived}
	v.seen, d.sighting = append(v.seen, s), s
	return pass(d)
}

// identify finds the entry of a message that has been read. For a new one it
// records what chaff said: by its stamp, or else now, if judge is not nil and has
// not learned it.
func (s *sighting) identify(doc Document, h *mail.Header, digest *tokenize.Digest, judge *classifier.Model) error {
	delivery := bytes.Join(bytes.Fields(h.Get("received")), nil) // stores may fold it anew
	entry, isNew := s.survey.journal.Entry(account.Copy{Identity: digest.Identity, Delivery: xxhash.Sum64(delivery)})
	s.Entry = entry
	if !isNew {
		return nil
	}
	s.Arrived = item{arrived: s.arrived}.arrival(doc).Unix()
	s.Said, s.Tenths = stampOf(h)
	s.Acted = s.Said != account.Unjudged
	if s.Acted || judge == nil || s.Lies == account.Sending {
		return nil
	}
	digested := classifier.Document{Digest: digest}
	memory, err := judge.Recall(digested)
	if err != nil || memory.Label != "" {
		return err
	}
	j, err := spam.Judge(judge, digested)
	s.record(j)
	return err
}

func (s *sighting) record(j spam.Judgement) {
	s.Said, s.Tenths = account.VerdictNamed(j.Verdict), int16(math.Round(10*j.Points))
}

// dropRepeats takes each copy in a folder of all mail for absent, if another folder has it.
func (v *survey) dropRepeats() {
	if !slices.ContainsFunc(v.seen, func(s *sighting) bool { return s.inAllMail }) {
		return
	}
	elsewhere := map[*account.Entry]bool{}
	for _, s := range v.seen {
		elsewhere[s.Entry] = elsewhere[s.Entry] || !s.inAllMail
	}
	for _, s := range v.seen {
		if s.inAllMail && elsewhere[s.Entry] {
			s.Lies = account.Nowhere
		}
	}
}

// stampOf returns the verdict and score in a header.
func stampOf(h *mail.Header) (said account.Verdict, tenths int16) {
	verdict, tenths := h.Stamped()
	return account.VerdictNamed(verdict), tenths
}

// sightings returns the survey's sightings as the policy takes them.
func (v *survey) sightings() []*account.Sighting {
	all := make([]*account.Sighting, len(v.seen))
	for i, s := range v.seen {
		all[i] = &s.Sighting
	}
	return all
}
