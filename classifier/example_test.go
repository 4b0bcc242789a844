package classifier_test

import (
	"fmt"
	"log"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

func Example() {
	model, err := classifier.New(classifier.Settings{Kind: tokenize.Text})
	if err != nil {
		log.Fatal(err)
	}
	batch := model.NewBatch()
	for label, texts := range map[string][]string{
		"billing": {"I was charged twice", "my invoice is wrong", "please refund the payment", "update my card", "the invoice is missing"},
		"access":  {"I cannot log in", "reset my password", "my account is locked", "the login page fails", "my password is refused"},
	} {
		for _, text := range texts {
			if err := batch.Add(label, classifier.Document{Data: []byte(text)}); err != nil {
				log.Fatal(err)
			}
		}
	}
	if _, err := model.Train(batch); err != nil {
		log.Fatal(err)
	}

	for _, text := range []string{"refund my invoice", "καλημέρα"} {
		result, err := model.Classify(classifier.Document{Data: []byte(text)})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %q\n", result.Verdict(), result.Reason())
	}
	// Output:
	// billing ""
	// unsure "the model knows almost nothing in this document"
}
