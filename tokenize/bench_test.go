package tokenize

import (
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

func BenchmarkFeatures(b *testing.B) {
	for folder, s := range map[string]Settings{"spamassassin": mailSettings, "recent-spam": mailSettings, "today/campaigns": mailSettings, "20news/test": text, "sib200/uk": text, "sib200/zh": text} {
		b.Run(folder, func(b *testing.B) {
			var docs []Document
			size, tokenizer := 0, testkit.Must(New(s))
			testkit.Files(b, folder, func(_ string, data []byte) { docs, size = append(docs, Document{Data: data}), size+len(data) })
			b.SetBytes(int64(size))
			for b.Loop() {
				for _, doc := range docs {
					testkit.Must(tokenizer.Features(doc))
				}
			}
		})
	}
}
