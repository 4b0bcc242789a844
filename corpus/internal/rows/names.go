package rows

import (
	"fmt"
	"slices"
	"strings"
)

const (
	sureName      = 3   // the weight of "label", "text" or a name that was asked for; other usual names weigh 1
	maxNameSize   = 100 // a longer name must be asked for exactly
	listedColumns = 50  // the most that a message shows
)

// The usual names of columns, the surest first, and labels that name none.
var (
	labelNames = [][]string{
		{"label", "labels"},
		{"class", "category", "target", "sentiment", "polarity", "label text", "label name", "class name", "class label", "spam/ham", "ham/spam", "is spam", "v1"},
		{"topic", "intent", "tag", "type", "spam", "emotion", "genre", "y", "email type"},
	}
	textNames = [][]string{
		{"text"},
		{"content", "message", "body", "review", "sentence", "tweet", "sms", "msg", "utterance", "document",
			"review text", "comment text", "message text", "email text", "tweet text", "full text", "v2"},
		{"comment", "description", "question", "abstract", "email"},
		subjectNames,
	}
	subjectNames = []string{"subject", "title", "headline"}
	usualNames   = slices.Concat(slices.Concat(labelNames, textNames)...)
	usualLabels  = []string{"ham", "pos", "neg", "positive", "negative", "neutral", "yes", "no", "true", "false", "good", "bad", "0", "1", "-1"}
)

// columnName returns the form in which names of columns are compared.
func columnName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool {
		return c <= ' ' || strings.ContainsRune("_-#*:\u00a0", c)
	}), " ")
}

// knownNames returns the summed weight of the names among cells.
func knownNames(cells []string, opts Options) (weight int) {
	sure := slices.Concat([]string{"label", "text", opts.LabelColumn}, opts.TextColumns, opts.ModelColumns)
	for _, cell := range cells {
		if len(cell) > maxNameSize && !slices.Contains(sure, cell) {
			continue
		}
		name := columnName(cell)
		if strings.Trim(name, "0123456789") != "" && slices.ContainsFunc(sure, func(s string) bool { return columnName(s) == name }) {
			weight += sureName
		} else if slices.Contains(usualNames, name) {
			weight++
		}
	}
	return weight
}

// list shows columns by number, each with the start of its name or first cell.
func list(names []string) string {
	var shown []string
	for i, name := range names[:min(len(names), listedColumns)] {
		shown = append(shown, fmt.Sprintf("%d %.40q", i+1, name))
	}
	return strings.Join(shown, ", ")
}
