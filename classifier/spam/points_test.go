package spam

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestPointsKeepToTheVerdict(t *testing.T) {
	margins := []float64{0, -1e-18, -0.04, 0.04, -5, -5.01, 1e300, -1e300, math.Inf(1)}
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		margins = append(margins, random.NormFloat64()*math.Pow(10, float64(random.IntN(6)-3)))
	}
	for _, margin := range margins {
		for _, isSpam := range []bool{false, true} {
			text := decimal(points(margin, isSpam), 1)
			read, err := strconv.ParseFloat(text, 64)
			if err != nil || read >= Required != isSpam || math.Abs(read) > MaxPoints || text == "-0.0" {
				t.Fatalf("a margin of %v, spam %v, gives %s points", margin, isSpam, text)
			}
		}
	}
	if got := points(2.39, true); got != 7.3 {
		t.Errorf("a margin of 2.39 gives %v points, want 7.3", got)
	}
}
