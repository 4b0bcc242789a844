package corpus_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/chaff/chaff/corpus"
)

func ExampleRead() {
	table := "Category;Message\nHam;Lunch at noon?\nSPAM;You have won\n"
	opts := corpus.Options{Labelled: true, Stdin: strings.NewReader(table)}
	for doc, err := range corpus.Read([]corpus.Source{{Path: "-"}}, opts) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %s: %s\n", doc.Source, doc.Label, doc.Data)
		if err := doc.Close(); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// -:2 ham: Lunch at noon?
	// -:3 spam: You have won
}
