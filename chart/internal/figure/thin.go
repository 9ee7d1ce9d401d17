package figure

import (
	"math"
	"slices"
)

const (
	thinAbove = 3000 // points in a series
	columns   = 1000 // finer than the pixels of a panel
)

// thin drops points of a long series that would not change its picture.
func (p *Panel) thin(s Series) Series {
	if len(s.X) <= thinAbove {
		return s
	}
	var keep []int
	if s.Dash == NoLine {
		keep = p.distinctPoints(s)
	} else {
		keep = p.columnExtremes(s)
	}
	s.X, s.Y, s.Low, s.High = Pick(s.X, keep), Pick(s.Y, keep), Pick(s.Low, keep), Pick(s.High, keep)
	return s
}

// columnExtremes keeps the first, last, lowest and highest of each run of points
// in one column, so every jump, spike and gap survives.
func (p *Panel) columnExtremes(s Series) []int {
	column := func(i int) float64 {
		if math.IsNaN(s.Y[i]) {
			return math.Inf(1)
		}
		return math.Floor(min(max(p.X.Fraction(s.X[i]), -1), 2) * columns)
	}
	var keep []int
	for start, end := 0, 0; start < len(s.X); start = end {
		for here := column(start); end < len(s.X) && column(end) == here; {
			end++
		}
		keep = append(keep, start, end-1)
		for _, values := range [][]float64{s.Y, s.Low, s.High} {
			if values == nil {
				continue
			}
			low, high := start, start
			for i := start; i < end; i++ {
				if values[i] < values[low] {
					low = i
				} else if values[i] > values[high] {
					high = i
				}
			}
			keep = append(keep, low, high)
		}
	}
	slices.Sort(keep)
	return slices.Compact(keep)
}

// distinctPoints keeps one point in each cell of about half a marker's size.
func (p *Panel) distinctPoints(s Series) []int {
	var keep []int
	taken := map[[2]float64]bool{}
	for i, y := range s.Y {
		cell := [2]float64{math.Floor(p.X.Fraction(s.X[i]) * 250), math.Floor(p.Y.Fraction(y) * 120)}
		if !math.IsNaN(y) && !taken[cell] {
			taken[cell] = true
			keep = append(keep, i)
		}
	}
	return keep
}

// Pick returns the values at the given indices, or nil for nil.
func Pick(values []float64, indices []int) []float64 {
	if values == nil {
		return nil
	}
	picked := make([]float64, len(indices))
	for k, i := range indices {
		picked[k] = values[i]
	}
	return picked
}
