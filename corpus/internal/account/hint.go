package account

import (
	"slices"
	"strings"
	"unicode"
)

// roleByHint returns the role that a part of a name suggests. Taking spam for
// ham does more harm than leaving ham out, so "Junkyard" is suspect too.
func roleByHint(name string) Role {
	folded := fold(name)
	switch words := wordsOf(name); {
	case saysHam(words):
		return NotJunk
	case slices.ContainsFunc(spamHints[:], func(hint string) bool { return strings.Contains(folded, hint) }),
		slices.ContainsFunc(words, isSpamWord):
		return Suspect
	}
	return Ordinary
}

// spamHints suggest spam anywhere in a name.
var spamHints = [...]string{
	"spam", "junk", "phish", "unsolicited", "false negative", "indésirable", "pourriel", "indesiderat", "no deseado", "unerwünscht",
	"ongewenst", "skräppost", "uønsket", "roskapost", "nevyžád", "istenmeyen", "спам", "สแปม", "垃圾邮件", "垃圾郵件", "迷惑", "스팸",
	"quarantin", "quarantain", "quarantän", "quaranten", "quarenten", "cuarenten", "karantän", "karantæn", "karanten",
	"karantén", "karantin", "kwarantann", "карантин", "隔离", "隔離",
}

// isSpamWord knows the hints that are also parts of harmless words.
func isSpamWord(word string) bool {
	switch word {
	case "scam", "scams", "virus", "viruses":
		return true
	}
	return false
}

// saysHam reports whether a name has the word "ham", or denies spam.
func saysHam(words []string) bool {
	for i, word := range words {
		switch word {
		case "ham", "learnham", "trainham", "isham", "notspam", "nonspam", "nospam", "notjunk", "nonjunk":
			return true
		case "spam", "junk":
			if i > 0 && slices.Contains([]string{"not", "non", "no", "kein"}, words[i-1]) {
				return true
			}
		}
	}
	return false
}

// wordsOf returns the folded words of a name such as "learn_ham" or "LearnHam".
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range name {
		if unicode.IsLower(previous) && unicode.IsUpper(c) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(c)
		previous = c
	}
	return strings.FieldsFunc(fold(spaced.String()), func(c rune) bool { return !unicode.IsLetter(c) })
}
