package train

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// A Sampler spreads points over the unit cube.
type Sampler interface {
	// Sample returns n points, as one column for each dimension.
	Sample(rng *rand.Rand, dimensions, n int) [][]float64
}

// A Sampling is a Sampler that can also draw its points inside a graph.
type Sampling string

// The samplings.
const (
	Uniform        Sampling = "uniform"
	LatinHypercube Sampling = "latin-hypercube"
	Halton         Sampling = "halton"
)

// Sample implements [Sampler].
func (s Sampling) Sample(rng *rand.Rand, dimensions, n int) [][]float64 {
	columns := s.pattern(rng, dimensions, n)
	for _, column := range columns {
		shift := rng.Float64()
		for i := range column {
			if s == Halton {
				_, column[i] = math.Modf(column[i] + shift)
			} else {
				column[i] += rng.Float64() * s.cell(n)
			}
		}
	}
	return columns
}

// cell is the width within which each point is placed at random.
func (s Sampling) cell(n int) float64 {
	if s == LatinHypercube {
		return 1 / float64(n)
	}
	return 1
}

// pattern returns the part of a sample that stays from one draw to the next:
// a Latin hypercube's cells, or the Halton sequence.
func (s Sampling) pattern(rng *rand.Rand, dimensions, n int) [][]float64 {
	columns := make([][]float64, dimensions)
	base := 1
	for d := range columns {
		columns[d] = make([]float64, n)
		switch s {
		case LatinHypercube:
			for i, cell := range rng.Perm(n) {
				columns[d][i] = float64(cell) / float64(n)
			}
		case Halton:
			base = nextPrime(base)
			for i := range n {
				for rest, digit := i, 1/float64(base); rest > 0; rest, digit = rest/base, digit/float64(base) {
					columns[d][i] += float64(rest%base) * digit
				}
			}
		}
	}
	return columns
}

func nextPrime(after int) int {
	n := after + 1
	for divisor := 2; divisor*divisor <= n; divisor++ {
		if n%divisor == 0 {
			n, divisor = n+1, 1
		}
	}
	return n
}

// wordsPerAxis is how many 32-bit words one axis of a draw takes: one for each
// point and one for the shift, in whole Philox blocks of four.
func wordsPerAxis(points int) int { return (points + 4) &^ 3 }

// philoxStates returns each member's generator as it stands at the given step.
// Philox is a counter, so a step's points do not depend on how steps are grouped.
func philoxStates(keys []uint64, step, dimensions, points int) *tensors.Tensor {
	var states []uint64
	for _, key := range keys {
		states = append(states, key, uint64(step*dimensions*wordsPerAxis(points)/4), 0)
	}
	return tensors.FromFlatDataAndDimensions(states, len(keys), 3)
}

// redraw returns fresh samples for several steps, as [step × member, dimension,
// point]. Each axis of the pattern is turned by a random amount. For a Latin
// hypercube that is a whole number of cells, which keeps it one without a sort.
func (s Sampling) redraw(pattern, states *graph.Node, steps int) *graph.Node {
	members, dimensions, n := pattern.Shape().Dim(0), pattern.Shape().Dim(1), pattern.Shape().Dim(2)
	words := make([]*graph.Node, members)
	for m := range words {
		state := graph.Reshape(span(states, 0, m, m+1), 3)
		_, words[m] = graph.RNGBitGenerator(graph.RNGPhilox, state, shapes.Make(dtypes.Uint32, steps*dimensions*wordsPerAxis(n)))
		words[m] = graph.Reshape(words[m], steps, 1, dimensions, wordsPerAxis(n))
	}
	random := graph.MulScalar(graph.AddScalar(graph.ConvertDType(graph.Concatenate(words, 1), pattern.DType()), 0.5), 0x1p-32)
	unit, shift := span(random, 3, 0, n), span(random, 3, n, n+1)
	if s != Uniform {
		if s == LatinHypercube {
			shift = graph.MulScalar(graph.Add(unit, graph.Floor(graph.MulScalar(shift, n))), s.cell(n))
		}
		unit = graph.Add(graph.InsertAxes(pattern, 0), shift)
		unit = graph.Sub(unit, graph.Floor(unit))
	}
	return graph.Reshape(unit, steps*members, dimensions, n)
}
