// Command chaff trains a naive Bayes classifier on mail or text, classifies
// with it, and filters mail on delivery. Run "chaff help" for its manual.
package main

import (
	"os"

	"github.com/chaff/chaff/cmd/chaff/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
