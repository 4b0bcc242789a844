package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/internal/program"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

type trainer struct {
	modelFlags
	sources
	changes          classifier.Settings // as given by flags
	dryRun, attached bool
	marked           bool
	piped            []string // the label of each --ham or --spam that has no path

	classes  map[string]int // that the model holds already
	batch    *corpus.Batch
	label    string // of the last document
	row      string // its rowNotice
	forwards bool   // the first has a message attached
}

func trainCommand() *cli.Command {
	var t trainer
	piped := valueFlag("piped", "", func(label string) error {
		t.piped = append(t.piped, label)
		return nil
	})
	piped.Hidden = true
	return &cli.Command{
		Usage:     "learn from labelled mail or text, creating the model if need be",
		UsageText: "chaff train [--ham PATH...] [--spam PATH...] [--class NAME=PATH...] [PATH...]\nchaff train --ham | --spam [--single | --marked] < MESSAGES",
		Description: `A PATH is a message, an mbox, a Maildir, a folder, or - for standard input. A
bare PATH brings its own labels: a mail account with a junk folder, a folder of
class folders, a table, or an index file.

With no PATH, --ham or --spam reads a message or an mbox from standard input.
Messages that follow each other with no "From " line between them are refused
where that can be told: in mutt, set pipe_split=yes.

Train on a mail account nightly: each message that you have moved into or out of
junk since the last run is a correction. Known documents change nothing. Exactly
one document, given as a file, as PATH:N or on standard input, is a correction:
it is learned until its verdict holds, and no later batch relabels it. With
settings and no PATH, only the settings change.

Examples:
   chaff train ~/Maildir
   chaff train --ham archive.mbox --spam junk/*.eml
   chaff train --spam < missed.eml
   chaff train --attached --spam report.eml
   chaff train -m tickets.chaff tickets.csv --label-column Queue --text-column Body
   chaff train --spam-cutoff 0.995`,
		Flags: slices.Concat(t.modelFlags.flags(), t.labelledFlags(), settingsFlags(&t.changes),
			[]cli.Flag{
				piped,
				boolFlag("marked", "learn each message on standard input as a correction, as when aerc pipes the marked ones", &t.marked),
				boolFlag("attached", "learn the messages that are attached to these, as when people forward spam", &t.attached),
				boolFlag("dry-run", "only print what would be taken from where, and what would be new or moved", &t.dryRun),
				boolFlag("quiet", "print nothing but warnings and errors", &t.quiet),
			}),
		Action: func(*cli.Context) error { return t.run() },
	}
}

// applyStdinFlags applies the flags that are about standard input.
func (t *trainer) applyStdinFlags() error {
	if t.marked {
		t.options.Framing = corpus.Marked
	}
	switch {
	case t.marked && (t.single || t.attached):
		return errors.New("give --marked without --single and --attached")
	case len(t.piped) == 0:
		return nil
	case len(t.piped) > 1 || len(t.list) > 0:
		// It is likelier that a path was left out or misplaced than that this was meant.
		return fmt.Errorf("--%s needs a value beside other sources: put its path directly after it, or - for standard input", t.piped[0])
	}
	t.list = []corpus.Source{{Path: "-", Label: t.piped[0]}}
	return wantPiped("train --" + t.piped[0])
}

func (t *trainer) run() error {
	if err := t.applyStdinFlags(); err != nil {
		return err
	}
	path, isNamed, err := program.ModelPath(t.model)
	if err != nil {
		return err
	}
	file, err := t.openIfAny()
	if err != nil {
		return err
	}
	if t.batch, err = corpus.NewBatch(path, file, t.changes); err != nil {
		return err
	}
	defer t.batch.Close()
	if len(t.list) == 0 {
		if file == nil || t.changes == (classifier.Settings{}) || t.dryRun {
			return errNoSources
		}
		return t.learn() // only the settings change
	}

	lines, err := t.collect()
	if errors.As(err, new(exitCode)) {
		note("nothing was learned")
	}
	if err == nil && t.batch.IsCorrection() && t.row != "" && !t.quiet {
		note(t.row)
	}
	isEmpty := t.batch.Len() == 0
	switch {
	case err != nil:
		return err
	case isEmpty && len(t.piped) > 0 && !t.attached:
		return fmt.Errorf("--%s has no path, and standard input has no message to learn: give a path, or pipe a message in", t.piped[0])
	case t.dryRun:
		return t.printDryRun(lines)
	case len(lines) > 1 || len(lines) == 1 && !t.batch.IsCorrection() && !t.marked:
		if err := t.say(lines...); err != nil {
			return err
		}
	}
	switch {
	case isEmpty && t.attached:
		return errors.New("no message is attached there: forward it as an attachment and not inline, or leave out --attached")
	case !isEmpty && file == nil && !isNamed:
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	}
	return t.learn()
}

// openIfAny opens the model and notes its classes. It returns nil if the model is
// yet to be created.
func (t *trainer) openIfAny() (*models.File, error) {
	file, err := t.open()
	switch isNew := errors.Is(err, fs.ErrNotExist) && t.base == ""; {
	case isNew && t.model != "":
		return nil, checkFolder(t.model)
	case isNew:
		return nil, nil
	case err != nil:
		return nil, err
	}
	info, err := file.Info()
	t.classes = info.Documents
	return file, err
}

// say prints lines that are neither warnings nor errors.
func (t *trainer) say(lines ...string) error {
	if t.quiet {
		return nil
	}
	return printLines(lines...)
}

// collect reads the sources into the batch, and says what came from where.
func (t *trainer) collect() (lines []string, err error) {
	overview := newOverview(&t.options)
	t.maxModelSize = t.batch.Settings().MaxSize
	expectBulk(t.maxModelSize) // an account can be large, and yet have little that is new
	docs := t.readWith(t.batch.Read)
	if t.attached {
		docs = corpus.Attached(t.read(t.batch.Settings(), true), t.options.Skipped)
	}
	err = t.batch.Collect(pastErrors(docs), func(doc corpus.Document) error {
		if t.label == "" && !t.attached {
			messages, tooLarge := mail.Attached(mail.Message{Data: doc.Data, Large: doc.Large})
			t.forwards = len(messages) > 0 || tooLarge != nil
		}
		if err := t.checkRow(doc); err != nil {
			return err
		}
		overview.add(origin{place: doc.Place, label: doc.Label}, 1)
		t.label, t.row = doc.Label, rowNotice(doc)
		return nil
	})
	return overview.lines(), err
}

// checkRow refuses a row that would go into a mail model unasked, as when --model
// is forgotten: that would spoil the user's filter.
func (t *trainer) checkRow(doc corpus.Document) error {
	const advice = "give the table a model of its own with --model, or add --kind mail to learn it here"
	switch {
	case !doc.Row || t.batch.Settings().Kind != tokenize.Mail || t.changes.Kind != "" || len(t.classes) == 0:
	case doc.Label != classifier.Ham && doc.Label != classifier.Spam && classNamed(t.classes, doc.Label) == "":
		return fmt.Errorf("the model is for mail and has no class %q; %s", doc.Label, advice)
	case t.model == "" && !mail.BeginsWithHeader(doc.Head()):
		return errors.New("the default model is for mail, and this row is no message; " + advice)
	}
	return nil
}

func (t *trainer) learn() error {
	const longBatch = 10_000
	progress := meter{hidden: t.quiet}
	if t.batch.Len() >= longBatch {
		progress.show("learning " + plural(t.batch.Len(), "document"))
	}
	report, info, err := t.batch.Learn()
	progress.clear()
	if err != nil {
		return err
	}
	t.reportConflicts(report.Conflicts)
	if err := t.say(t.summary(report, info)...); err != nil || !t.batch.IsCorrection() {
		return err
	}
	t.warnOfNewClass()
	if info.NotReady != "" {
		return nil
	}
	return t.warnOfOtherVerdict()
}

// warnOfNewClass points out a correction's class that may be a typo.
func (t *trainer) warnOfNewClass() {
	isUsual := t.batch.Settings().Kind == tokenize.Mail && (t.label == classifier.Ham || t.label == classifier.Spam)
	if len(t.classes) > 0 && !isUsual && classNamed(t.classes, t.label) == "" {
		note(fmt.Sprintf("%q is a new class; if that is a typo, train the document again with the right one", t.label))
	}
}

// warnOfOtherVerdict points out a correction that has not turned the verdict.
func (t *trainer) warnOfOtherVerdict() error {
	result, err := t.batch.ClassifyCorrection()
	if err != nil || store.SameLabel(result.Label, t.label) {
		return err
	}
	verdict := result.Verdict()
	if verdict == classifier.Unsure {
		verdict += ", with " + result.Label + " the likeliest"
	}
	note(fmt.Sprintf("its verdict is still %s; repeating the correction adds weight, up to a limit", verdict))
	return nil
}

func (t *trainer) reportConflicts(conflicts []classifier.Conflict) {
	for _, c := range conflicts[:min(len(conflicts), maxListed)] {
		outcome := "learned as " + c.Label
		if c.Label == "" {
			outcome = "left out, since that is a tie"
		}
		note(fmt.Sprintf("%s was given under different labels (%s): %s", t.batch.Source(c.Index), countsText(c.Labels), outcome))
	}
	if len(conflicts) > maxListed {
		note(fmt.Sprintf("%d more were given under different labels", len(conflicts)-maxListed))
	}
}

func (t *trainer) summary(r classifier.Report, info classifier.Info) (lines []string) {
	counts := fmt.Sprintf("%d new, %d known, %d moved", r.New, r.Known, r.Moved)
	switch {
	case len(t.list) == 0:
		lines = append(lines, "Changed the settings.")
	case t.marked:
		lines = append(lines, fmt.Sprintf("Learned %s as %s: %s.", plural(t.batch.Len(), "correction"), printable(t.label), counts))
	case t.batch.IsCorrection():
		if r.Reinforced {
			counts += "; its verdict did not hold, so it got more weight"
		}
		lines = append(lines, fmt.Sprintf("Learned one %s as a correction: %s.", printable(t.label), counts))
		if t.forwards && info.Settings.Kind == classifier.Mail {
			lines = append(lines, "It has a message attached. If that is the one meant, undo this with chaff forget, and train again with --attached.")
		}
	default:
		lines = append(lines, fmt.Sprintf("Read %s: %s.", plural(t.batch.Len(), "document"), counts))
	}
	if n := t.batch.Moves(); n > 0 {
		lines = append(lines, fmt.Sprintf("Took %s into or out of junk as corrections.", plural(n, "move")))
	}
	if r.Withdrawn > 0 {
		lines = append(lines, fmt.Sprintf("Withdrew %s whose label was only presumed.", plural(r.Withdrawn, "message")))
	}
	if r.Outweighed > 0 {
		lines = append(lines, fmt.Sprintf("Left out %s in junk from senders that you have written to or rescued.", plural(r.Outweighed, "message")))
	}
	if r.Kept > 0 {
		lines = append(lines, fmt.Sprintf("%s kept the label that a correction gave.", plural(r.Kept, "document")))
	}
	if r.Skipped > 0 {
		lines = append(lines, fmt.Sprintf("Left out %s that the size cap has forgotten before (see --max-size).", plural(r.Skipped, "document")))
	}
	if r.Updated > 0 {
		lines = append(lines, fmt.Sprintf("Renewed the features of %s.", plural(r.Updated, "known document")))
	}
	if r.Dropped > 0 {
		lines = append(lines, fmt.Sprintf("Forgot the %s of least use to stay within the size cap of %s (see --max-size).",
			plural(r.Dropped, "document"), sizeText(info.Settings.MaxSize)))
	}
	lines = append(lines, fmt.Sprintf("The model holds %s, read as %s.", countsText(info.Documents), info.Settings.Kind))
	if info.NotReady != "" {
		lines = append(lines, "Its verdicts are unsure for now: "+info.NotReady+".")
	} else if info.NarrowHam {
		lines = append(lines, "Its ham is narrow: "+narrowAdvice+".")
	}
	return lines
}

const narrowAdvice = "mail of other kinds will be unsure, and so will more spam; " +
	"train it on wanted receipts, newsletters and notices too, with --ham"
