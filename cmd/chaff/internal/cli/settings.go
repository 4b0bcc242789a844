package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// settingsFlags returns the flags that fill in s.
func settingsFlags(s *classifier.Settings) []cli.Flag {
	word := func(to *string) setter {
		return func(value string) error {
			*to = strings.ToLower(strings.TrimSpace(value))
			return nil
		}
	}
	return []cli.Flag{
		valueFlag("kind", "read documents as `KIND`, mail or text; by default text for tables, and mail if most begin with a header", word((*string)(&s.Kind))),
		valueFlag("method", "count by `METHOD`: default, or textbook for multinomial naive Bayes", word(&s.Method)),
		valueFlag("language", "stem words in `LANGUAGE`: "+strings.Join(tokenize.Languages(), ", "), word(&s.Language)),
		valueFlag("smoothing", "add the number `N` to every count; by default a model of text chooses its own", func(value string) (err error) {
			if s.Smoothing, err = strconv.ParseFloat(value, 64); err != nil || !(s.Smoothing > 0) {
				return errors.New("give a number above 0, such as 2.5")
			}
			return nil
		}),
		valueFlag("spam-cutoff", "call a message spam from this probability `P` (default 0.99)", probabilityTo(&s.SpamCutoff)),
		valueFlag("ham-cutoff", "call a message ham up to this probability `P` of spam (default 0.2)", probabilityTo(&s.HamCutoff)),
		valueFlag("min-probability", "with other classes, be unsure below this probability `P` (default 0.5, or 0.6 for two classes)", probabilityTo(&s.MinProbability)),
		valueFlag("max-size", "forget the least useful documents to keep the model within `SIZE` (default 256MB)", sizeTo(&s.MaxSize)),
	}
}

func sizeTo(size *int64) setter {
	return func(value string) (err error) {
		*size, err = parseSize(value)
		return err
	}
}

func probabilityTo(p *float64) setter {
	return func(value string) (err error) {
		*p, err = parseProbability(value)
		return err
	}
}

// parseProbability reads a number such as 0.004 or 0.4%.
func parseProbability(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	p, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		p /= 100
	}
	if err != nil || !(p > 0 && p < 1) {
		return 0, errors.New("a probability must lie strictly between 0 and 1, such as 0.004 or 0.4%")
	}
	return p, nil
}

// parseSize reads a size such as 4MB, 1.5G or 64MiB.
func parseSize(text string) (int64, error) {
	text = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "b")
	text, binary := strings.CutSuffix(text, "i")
	number := strings.TrimRight(text, "kmg")
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	unit := text[len(number):]
	if err != nil || !(n >= 1e-3 && n < 1e10) || len(unit) > 1 {
		return 0, errors.New("write a size such as 64MB or 1GB")
	}
	base := 1000.0
	if binary {
		base = 1024
	}
	if unit != "" {
		n *= math.Pow(base, float64(1+strings.Index("kmg", unit)))
	}
	return max(1, int64(min(n, math.MaxInt64/2))), nil
}

// priorFlag returns --prior, which adds to priors.
func priorFlag(priors *[]classifier.Prior) cli.Flag {
	return valueFlag("prior", "replace a class's base rate, as `CLASS=P` (repeatable), or even them out with uniform", priorsTo(priors))
}

func priorsTo(priors *[]classifier.Prior) setter {
	return func(value string) error {
		if strings.EqualFold(value, "uniform") {
			*priors = append(*priors, classifier.Uniform())
			return nil
		}
		i := strings.LastIndexByte(value, '=')
		if i < 0 {
			return errors.New("write CLASS=P, such as spam=0.004, or uniform")
		}
		p, err := parseProbability(value[i+1:])
		*priors = append(*priors, classifier.Prior{Class: value[:i], Probability: p})
		return err
	}
}
