package eval_test

import (
	"fmt"
	"log"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/eval"
	"github.com/chaff/chaff/tokenize"
)

func Example() {
	// corpus.Read gives such a sequence for mailboxes, folders and tables.
	tickets := func(yield func(corpus.Document, error) bool) {
		for i := range 40 {
			label, text := "billing", "please refund invoice %d"
			if i%2 == 1 {
				label, text = "faults", "router %d keeps dropping the line"
			}
			doc := corpus.Document{Label: label}
			if doc.Data = fmt.Appendf(nil, text, i); !yield(doc, nil) {
				return
			}
		}
	}
	set, err := eval.Read(tickets, classifier.Settings{Kind: tokenize.Text})
	if err != nil {
		log.Fatal(err)
	}
	run, err := set.Folds(5, 1)
	if err != nil {
		log.Fatal(err)
	}
	metrics, err := run.Metrics()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(metrics.Summary())
	fmt.Println("errors:", metrics.Errors)
	fmt.Println("confusion:", metrics.Confusion)
	// Output:
	// Scored 40 documents in 5 folds (seed 1), as text by the default method.
	// errors: 0% (0 of 40; 0% to 8.6%)
	// confusion: [[20 0] [0 20]]
}
