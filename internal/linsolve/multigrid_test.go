package linsolve

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// fivePoint returns -u_xx - stretch·u_yy - shift·u on n by n nodes, with zeros round them.
func fivePoint(n int, stretch, shift float64) (Matrix, [][3]int32) {
	var a Assembly
	var position [][3]int32
	for row := range n * n {
		x, y := row%n, row/n
		position = append(position, [3]int32{int32(x), int32(y)})
		a.Add(row, row, 2+2*stretch-shift)
		for _, d := range []int{-1, 1} {
			if x+d >= 0 && x+d < n {
				a.Add(row, row+d, -1)
			}
			if y+d >= 0 && y+d < n {
				a.Add(row, row+d*n, -stretch)
			}
		}
	}
	return a.Matrix(n * n), position
}

// recovers returns the iterations that GCR takes to find a random solution.
func recovers(t *testing.T, a Matrix, precondition Operator) int {
	t.Helper()
	random, want, b, x := rand.New(rand.NewPCG(1, 2)), make([]float64, a.Size()), make([]float64, a.Size()), make([]float64, a.Size())
	for i := range want {
		want[i] = random.Float64()
	}
	a.Product(b, want)
	_, iterations := new(GCR).Solve(x, b, a.Product, precondition, 1e-10, 200)
	if miss := floats.Distance(x, want, 2) / floats.Norm(want, 2); !(miss < 1e-6) {
		t.Errorf("the solution is off by %g", miss)
	}
	return iterations
}

func TestMultigridIterationsDoNotGrowWithTheGrid(t *testing.T) {
	for _, stretch := range []float64{1, 1000} {
		var counts []int
		for _, n := range []int{100, 300} {
			a, position := fivePoint(n, stretch, 0)
			counts = append(counts, recovers(t, a, NewMultigrid(a, position, make([]int32, n*n)).Cycle))
		}
		if counts[1] > 35 || counts[1] > counts[0]+8 {
			t.Errorf("with a stretch of %g it takes %v iterations", stretch, counts)
		}
	}
}

func TestDirectSolvesWithZerosOnTheDiagonal(t *testing.T) {
	a, position := fivePoint(20, 0.7, 3.4)
	d := Direct{Position: position}
	if !d.Factor(a) {
		t.Fatal("there are no factors")
	}
	if iterations := recovers(t, a, d.Solve); iterations > 6 {
		t.Errorf("it takes %d iterations", iterations)
	}
}
