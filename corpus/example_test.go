package corpus_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/models"
)

func ExampleTrain() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "mail.chaff")

	report, err := corpus.Train(path,
		corpus.Source{Path: "../examples/ham.mbox", Label: "ham"},
		corpus.Source{Path: "../examples/spam.mbox", Label: "spam"})
	if err != nil {
		log.Fatal(err)
	}
	model, err := models.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = model.Close() }()
	info, err := model.Info()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.New, "new, read as", info.Settings.Kind)
	// Output: 48 new, read as mail
}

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
