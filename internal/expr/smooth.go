package expr

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// smoothWidth is the number of knots along each axis from which a smooth table interpolates.
const smoothWidth = 6

// A smoothLookup is the function of a smooth table, differentiated so many times along each axis.
type smoothLookup struct {
	*Table
	order [3]int
}

func (l smoothLookup) String() string { return l.Name }

func (l smoothLookup) Partial(k int) Opaque {
	if k >= len(l.Knots) || l.order[k] == smoothWidth-1 {
		return nil
	}
	l.order[k]++
	return l
}

func (l smoothLookup) Value(a, b, c float64) float64 {
	var weights [3][smoothWidth]float64
	first, count, knots := [3]int{}, [3]int{1, 1, 1}, [3]int{1, 1, 1}
	for k, v := range [3]float64{a, b, c} {
		if k >= len(l.Knots) {
			weights[k][0] = 1
			continue
		}
		along := l.Knots[k]
		next, _ := slices.BinarySearch(along, v)
		knots[k], count[k] = len(along), min(smoothWidth, len(along))
		first[k] = min(max(next-smoothWidth/2, 0), len(along)-count[k])
		numeric.Lagrange(weights[k][:], along[first[k]:][:count[k]], min(max(v, along[0]), along[len(along)-1]), l.order[k])
	}
	sum := 0.0
	for i, wi := range weights[0][:count[0]] {
		for j, wj := range weights[1][:count[1]] {
			row := l.Values[((first[0]+i)*knots[1]+first[1]+j)*knots[2]+first[2]:]
			for k, wk := range weights[2][:count[2]] {
				sum += wi * wj * wk * row[k]
			}
		}
	}
	return sum
}

// Bound takes the extremes over the corners of the box and the knots inside it. That shows
// every feature which the knots resolve, but may miss the very top of a peak.
func (l smoothLookup) Bound(args [3]Interval) Interval {
	if l.order != [3]int{} {
		return Between(math.Inf(-1), math.Inf(1))
	}
	r := lookup{Table: l.Table}.Bound(args)
	for corner := range 1 << len(l.Knots) {
		var at [3]float64
		for k := range l.Knots {
			at[k] = [2]float64{args[k].Lo, args[k].Hi}[corner>>k&1]
		}
		v := l.Value(at[0], at[1], at[2])
		r.Lo, r.Hi = min(r.Lo, v), max(r.Hi, v)
	}
	return r
}
