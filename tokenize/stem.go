package tokenize

import "github.com/kljensen/snowball"

// maxStems bounds the cache of stems. Stemming a word takes a hundred times as
// long as finding it there.
const maxStems = 1 << 17

// Languages returns the names that Settings.Language accepts.
func Languages() []string {
	return []string{"english", "french", "hungarian", "norwegian", "russian", "spanish", "swedish"}
}

type stemmer struct {
	language string // empty if words are not stemmed
	accents  bool   // the language's endings have accented Latin letters
	cache    map[uint64]stem
}

type stem struct {
	hash uint64
	text []byte
}

func newStemmer(language string) stemmer {
	if language == "" {
		return stemmer{}
	}
	return stemmer{language, language != "english" && language != "russian", map[uint64]stem{}}
}

// of returns the stem of a folded word whose hash is h, and the stem's hash.
func (s *stemmer) of(h uint64, word []byte) (uint64, []byte) {
	if len(word) > 4*maxWord {
		return h, word
	}
	found, ok := s.cache[h]
	if !ok {
		text, _ := snowball.Stem(string(word), s.language, true) // fails only for an unknown language
		if len(s.cache) == maxStems {
			clear(s.cache)
		}
		found.text = []byte(text)
		found.hash = hash(found.text)
		s.cache[h] = found
	}
	return found.hash, found.text
}
