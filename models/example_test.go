package models_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/models"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	file, err := models.OpenOrNew(filepath.Join(dir, "mail.chaff"), classifier.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	// Each is on disk when Learn returns.
	message := classifier.Document{Data: []byte("Subject: Lunch\n\nAt noon?\n")}
	for _, label := range []string{classifier.Spam, classifier.Ham} {
		report, err := file.Learn(label, message)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(report.New, "new,", report.Moved, "moved")
	}
	// Output:
	// 1 new, 0 moved
	// 0 new, 1 moved
}
