package eval

import (
	"errors"
	"fmt"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
)

func TestSenderFoldsKeepEachSenderTogether(t *testing.T) {
	// Only a sender's own words tell the class, so a new sender's mail is a guess.
	var docs []corpus.Document
	for i := range 400 {
		s := i % 40
		docs = append(docs, labelled([]string{"ham", "spam"}[s%2], fmt.Sprintf("From: <s%d@example.org>\n\na%[1]d b%[1]d c%[1]d the n%d", s, i)))
	}
	set := testkit.Must(Read(each(docs), classifier.Settings{Kind: classifier.Mail}))
	usual, bySender := testkit.Must(testkit.Must(set.Folds(5, 1)).Metrics()), testkit.Must(testkit.Must(set.SenderFolds(5, 1)).Metrics())
	if usual.Accuracy < 0.95 || bySender.Accuracy > 0.75 {
		t.Errorf("the accuracy is %v, and by sender %v", usual.Accuracy, bySender.Accuracy)
	}
	if _, err := textSet(table(40, 1, "a", "b")).SenderFolds(5, 1); !errors.Is(err, ErrFewSenders) {
		t.Errorf("got %v", err)
	}
}
