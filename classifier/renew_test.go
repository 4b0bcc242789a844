package classifier_test

import (
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
)

func TestADroppedKindOfFeatureStandsForNoClass(t *testing.T) {
	relayed := func(doc classifier.Document) classifier.Document {
		return plain("X-Relay: edge\n" + string(doc.Data)) // which has the same identity
	}
	m, docs := mailModel(), some(50, ham, spam)
	var old []labelled
	for _, d := range docs {
		digested := testkit.Must(m.Digest(relayed(d.doc)))
		digested.Digest.Version = 1
		old = append(old, labelled{d.label, digested})
	}
	train(m, old...)
	if r := train(m, docs[:50]...); r.Updated != 50 || r.Known != 50 {
		t.Errorf("reading the ham again reports %+v", r)
	}
	for _, c := range testkit.Must(m.Explain(relayed(message(ham, 1e6)))).Contributions {
		if strings.HasPrefix(c.Feature, "x-relay") {
			t.Errorf("%q counts %v", c.Feature, c.LogOdds)
		}
	}
	testkit.Check(t, m.Check())
}
