package classifier

import (
	"math"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// This file sums ln P(f | column) over a document's features. Dividing through by α
// makes each numerator 1 + count/α, so an absent count is a factor of 1 and only the
// cells matter. Those are multiplied, and the log is taken once.

// maxProduct leaves room for four more factors. A greater product is moved to its sum.
const maxProduct = 1e230

// A product has the buffers for that, by column.
type product struct {
	sums     []float64
	products [store.MaxColumns]float64
	totals   [store.Zones]logMemo
}

// logLikelihoods sums ln P(f | column) for each column, over the features that
// have counts, and counts those. The sums are valid until the next call.
func (s *scorer) logLikelihoods(zone int, rows store.Rows) (sums []float64, known int) {
	s.sums = slices.Grow(s.sums[:0], s.Width())[:s.Width()]
	clear(s.sums)
	known = rows.Len()
	if known == 0 {
		return s.sums, 0
	}
	for column := range s.sums {
		s.products[column] = 1
	}
	perAlpha, vocabulary := 1/s.Alpha(zone), float64(s.Extent.Vocabulary[zone])
	for cells := rows.Cells; len(cells) > 0; {
		cells = s.multiply(cells, perAlpha)
		s.carry()
	}
	for dense := rows.Dense; len(dense) > 0; {
		dense = s.multiplyDense(dense, perAlpha)
		s.carry()
	}
	for column, total := range s.Columns[zone] {
		denominator := s.totals[zone].log(column, float64(total.Total)*perAlpha+vocabulary)
		s.sums[column] += math.Log(s.products[column]) - float64(known)*denominator
		if math.IsNaN(s.sums[column] - s.sums[column]) {
			store.Fail("its counts are impossible")
		}
	}
	return s.sums, known
}

// multiply takes in cells until a product is too great, and returns the rest.
func (p *product) multiply(cells []store.Cell, perAlpha float64) []store.Cell {
	for i, c := range cells {
		product := p.products[c.Column()] * (1 + float64(c.Count())*perAlpha)
		p.products[c.Column()] = product
		if product > maxProduct {
			return cells[i+1:]
		}
	}
	return nil
}

// multiplyDense is multiply for dense rows, of which it takes four at a time.
func (p *product) multiplyDense(rows [][]int32, perAlpha float64) [][]int32 {
	products, tooGreat := p.products[:len(p.sums)], false
	factor := func(count int32) float64 { return 1 + float64(count)*perAlpha }
	for ; len(rows) >= 4 && !tooGreat; rows = rows[4:] {
		a, b, c, d := rows[0][:len(products)], rows[1][:len(products)], rows[2][:len(products)], rows[3][:len(products)]
		for i, product := range products {
			product *= factor(a[i]) * factor(b[i]) * (factor(c[i]) * factor(d[i]))
			products[i] = product
			if product > maxProduct {
				tooGreat = true
			}
		}
	}
	for ; len(rows) > 0 && !tooGreat; rows = rows[1:] { // under four
		for i, count := range rows[0] {
			products[i] *= factor(count)
		}
	}
	return rows
}

// carry moves the products that are too great to their sums.
func (p *product) carry() {
	for column := range p.sums {
		if p.products[column] > maxProduct {
			p.sums[column] += math.Log(p.products[column])
			p.products[column] = 1
		}
	}
}

// A logMemo remembers a logarithm for each column, since few change between documents.
type logMemo []struct{ x, log float64 }

func (m *logMemo) log(column int, x float64) float64 {
	for len(*m) <= column {
		*m = append(*m, struct{ x, log float64 }{1, 0})
	}
	known := &(*m)[column]
	if known.x != x {
		known.x, known.log = x, math.Log(x)
	}
	return known.log
}
