package spam_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/models"
)

// A model that does not exist yet lets mail through as unsure. On trial, another
// filter's fields are left as they are.
func ExampleFilter() {
	message := strings.NewReader("Subject: lunch\nX-Spam-Flag: NO\n\nNoon on Friday?\n")

	model, err := models.OpenOrNew("mail.chaff", classifier.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := spam.Filter(os.Stdout, message, model, spam.Trial); err != nil {
		log.Fatal(err)
	}
	// Output:
	// X-Chaff: unsure; probability=0.5000; score=0.0; reason="the model has learned nothing yet"
	// Subject: lunch
	// X-Spam-Flag: NO
	//
	// Noon on Friday?
}

// A program that holds the message can judge it without stamping it.
func ExampleJudge() {
	model, err := classifier.New(classifier.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	judgement, err := spam.Judge(model, classifier.Document{Data: []byte("Subject: test\n\n" + spam.GTUBE)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(judgement.IsSpam(), judgement.Points, judgement.Reason)
	// Output: true 50 it holds the GTUBE test string
}
