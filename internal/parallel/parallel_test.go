package parallel

import (
	"errors"
	"testing"
)

func TestMapKeepsOrderAndStopsAtAnError(t *testing.T) {
	stop := errors.New("stop")
	for _, c := range []struct{ items, failAt, wantUsed int }{{0, -1, 0}, {1, -1, 1}, {5000, -1, 5000}, {1 << 30, 700, 701}} {
		used := 0
		err := Map(func(yield func(int) bool) {
			for i := 0; i < c.items && yield(i); {
				i++
			}
		}, func(i int) int { return i }, func(i int) int { return 2 * i }, func(i, double int) error {
			if i != used || double != 2*i {
				t.Fatalf("result %d is %d, for item %d", used, double, i)
			}
			if used++; i == c.failAt {
				return stop
			}
			return nil
		})
		if used != c.wantUsed || errors.Is(err, stop) != (c.failAt >= 0) {
			t.Errorf("%+v: used %d, error %v", c, used, err)
		}
	}
}
