package tokenize_test

import (
	"fmt"
	"log"

	"github.com/chaff/chaff/tokenize"
)

func ExampleTokenizer_Describe() {
	tokenizer, err := tokenize.New(tokenize.Settings{Kind: tokenize.Text})
	if err != nil {
		log.Fatal(err)
	}
	features, names, err := tokenizer.Describe(tokenize.Document{Data: []byte("Ｆｒｅｅ gift")})
	if err != nil {
		log.Fatal(err)
	}
	for _, feature := range features[tokenize.Body] {
		fmt.Println(names[feature])
	}
	// Output:
	// free
	// "Free"
	// gift
	// free gift
}
