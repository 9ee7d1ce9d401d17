package linsolve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// A stencilGrid describes a random system of the kind that finite differences give.
type stencilGrid struct {
	nodes          [3]int
	periodic       [3]bool
	reach          int
	species, still int     // the last still species do not diffuse
	corners        bool    // whether stencils also reach diagonally
	fixed          float64 // the share of rows that are empty
	decades        float64 // over which the rows' scales range
	indefinite     bool    // whether the diagonal is as random as the rest
}

type stencilSystem struct {
	Pattern
	position [][3]int32
	values   []float64
}

func squareGrid(n, reach int) stencilGrid {
	return stencilGrid{nodes: [3]int{n, n, 1}, reach: reach, species: 1}
}

// neighbours returns the other nodes of the stencil at x, which is shifted inward at a boundary.
func (g stencilGrid) neighbours(x [3]int) (nodes [][3]int) {
	for axis, n := range g.nodes {
		from, to := x[axis]-g.reach, x[axis]+g.reach
		if !g.periodic[axis] {
			from = max(0, min(from, n-1-2*g.reach))
			to = min(n-1, from+2*g.reach)
		}
		for k := from; k <= to; k++ {
			y := x
			y[axis] = (k%n + n) % n
			if y != x {
				nodes = append(nodes, y)
			}
		}
	}
	if g.corners {
		nodes = append(nodes, [3]int{min(x[0]+1, g.nodes[0]-1), max(x[1]-1, 0), x[2]})
	}
	return nodes
}

func (g stencilGrid) system(random *rand.Rand) stencilSystem {
	s := stencilSystem{Pattern: Pattern{RowStart: []int32{0}}}
	count := g.nodes[0] * g.nodes[1] * g.nodes[2]
	for i := range count * g.species {
		species, node := i/count, i%count
		x := [3]int{node % g.nodes[0], node / g.nodes[0] % g.nodes[1], node / g.nodes[0] / g.nodes[1]}
		s.position = append(s.position, [3]int32{int32(x[0]), int32(x[1]), int32(x[2])})
		var columns []int32
		if species < g.species-g.still {
			for _, y := range g.neighbours(x) {
				columns = append(columns, int32(species*count+y[0]+g.nodes[0]*(y[1]+g.nodes[1]*y[2])))
			}
		}
		for other := range g.species {
			columns = append(columns, int32(other*count+node))
		}
		random.Shuffle(len(columns), func(a, b int) { columns[a], columns[b] = columns[b], columns[a] })
		if random.Float64() < g.fixed {
			columns = nil
		}
		scale := math.Pow(10, g.decades*random.Float64())
		for _, j := range columns {
			v := 2*random.Float64() - 1
			if int(j) == i && !g.indefinite {
				v = -float64(len(columns))
			}
			s.values = append(s.values, scale*v)
		}
		s.Columns = append(s.Columns, columns...)
		s.RowStart = append(s.RowStart, int32(len(s.Columns)))
	}
	return s
}

// manufactured returns a random x and (I - gamma*J) x.
func (s stencilSystem) manufactured(random *rand.Rand, gamma float64) (x, b []float64) {
	for range s.position {
		x = append(x, random.NormFloat64())
	}
	b = slices.Clone(x)
	for i := range b {
		for e := s.RowStart[i]; e < s.RowStart[i+1]; e++ {
			b[i] -= gamma * s.values[e] * x[s.Columns[e]]
		}
	}
	return x, b
}

// solveDensely returns the solution, and the condition number of the equilibrated matrix.
func (s stencilSystem) solveDensely(t *testing.T, gamma float64, b []float64) ([]float64, float64) {
	n := len(b)
	a, x := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for i := range n {
		row, size := a.RawRowView(i), 1.0
		for e := s.RowStart[i]; e < s.RowStart[i+1]; e++ {
			size += math.Abs(gamma * s.values[e])
		}
		row[i] = 1 / size
		for e := s.RowStart[i]; e < s.RowStart[i+1]; e++ {
			row[s.Columns[e]] -= gamma * s.values[e] / size
		}
		x.SetVec(i, b[i]/size)
	}
	var lu mat.LU
	lu.Factorize(a)
	err := lu.SolveVecTo(x, false, x)
	if err != nil {
		t.Fatal(err)
	}
	return x.RawVector().Data, lu.Cond()
}

func sparseError(got, want []float64) (worst float64) {
	for i := range got {
		worst = max(worst, math.Abs(got[i]-want[i]))
	}
	return worst
}

func TestSparseAgreesWithDense(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	shapes := [][3]int{{1, 1, 1}, {50, 1, 1}, {8, 8, 1}, {13, 11, 1}, {3, 40, 1}, {1, 9, 12}, {5, 4, 6}}
	for trial := range 140 {
		g := stencilGrid{nodes: shapes[trial%len(shapes)], reach: []int{1, 1, 2, 3, 5}[random.IntN(5)], species: 1 + random.IntN(3),
			periodic: [3]bool{random.IntN(3) == 0, random.IntN(3) == 0, random.IntN(3) == 0}, corners: random.IntN(3) == 0,
			fixed: 0.2 * float64(random.IntN(2)), decades: 14 * float64(random.IntN(2)), indefinite: random.IntN(2) == 0}
		g.still = random.IntN(g.species + 1)
		system := g.system(random)
		s := NewSparse(system.Pattern, system.position)
		for _, gamma := range []float64{0.01, 30} {
			_, b := system.manufactured(random, gamma)
			want, condition := system.solveDensely(t, gamma, b)
			if !s.Factor(system.values, gamma) {
				t.Fatalf("%+v, gamma %g: not factored, at condition %.1e", g, gamma, condition)
			}
			s.Solve(b)
			worst := sparseError(b, want)
			if !(worst <= 1e-13*condition) {
				t.Errorf("%+v, gamma %g: error %.1e at condition %.1e", g, gamma, worst, condition)
			}
		}
	}
}

func TestSparseRepairsSingularPivotBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	system := stencilGrid{nodes: [3]int{14, 14, 1}, reach: 1, species: 2, still: 1}.system(random)
	s := NewSparse(system.Pattern, system.position)
	for _, pivot := range []float64{0, 1e-13, 1e-7} {
		// The still species grows at the rate 1/gamma, and its partner may lie in a later front.
		for i := int32(14 * 14); i < 2*14*14; i++ {
			system.values[int(system.RowStart[i])+slices.Index(system.row(i), i)] = 1 - pivot
		}
		_, b := system.manufactured(random, 1)
		want, condition := system.solveDensely(t, 1, b)
		if !s.Factor(system.values, 1) || !s.refines {
			t.Fatalf("pivot %g: not factored with refinement", pivot)
		}
		s.Solve(b)
		worst := sparseError(b, want)
		if !(worst <= 1e-13*condition) {
			t.Errorf("pivot %g: error %.1e at condition %.1e", pivot, worst, condition)
		}
	}
}

// Two species diffuse without flux through the boundary of a graded grid, and
// the strength of their reactions varies widely from node to node.
func TestSparseInAnyUnits(t *testing.T) {
	const n = 24
	random := rand.New(rand.NewPCG(7, 1))
	system := stencilGrid{nodes: [3]int{n, n, 1}, reach: 1, species: 2}.system(random)
	for i := range int32(2 * n * n) {
		row, sum := system.values[system.RowStart[i]:], 0.0
		for k, j := range system.row(i) {
			x, y := system.position[i], system.position[j]
			switch {
			case x == y:
				row[k] *= math.Pow(10, -14*random.Float64())
			case x[0] != y[0]:
				row[k] = math.Pow(2, float64(x[0]-n)) * 1e4
			default:
				row[k] = 1
			}
			if j != i {
				sum += math.Abs(row[k])
			}
		}
		row[slices.Index(system.row(i), i)] = -sum
	}
	s := NewSparse(system.Pattern, system.position)
	for _, unit := range []float64{1, 1e9, 1e18, 1e-18} {
		units := [2]float64{1, unit}
		want, b := system.manufactured(random, 100)
		values := slices.Clone(system.values)
		for i := range int32(len(b)) {
			b[i] *= units[i/(n*n)]
			for k, j := range system.row(i) {
				values[int(system.RowStart[i])+k] *= units[i/(n*n)] / units[j/(n*n)]
			}
		}
		if !s.Factor(values, 100) {
			t.Fatalf("unit %g: not factored", unit)
		}
		s.Solve(b)
		for i := range b {
			b[i] /= units[i/(n*n)]
		}
		if !(sparseError(b, want) < 1e-10) {
			t.Errorf("unit %g: error %.1e", unit, sparseError(b, want))
		}
	}
}

func TestSparseWithZeroDiagonal(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1))
	system := stencilGrid{nodes: [3]int{12, 15, 1}, reach: 2, species: 2, indefinite: true}.system(random)
	for i := range int32(len(system.position)) {
		system.values[int(system.RowStart[i])+slices.Index(system.row(i), i)] = 1
	}
	s := NewSparse(system.Pattern, system.position)
	want, b := system.manufactured(random, 1)
	if !s.Factor(system.values, 1) || !s.pivoting {
		t.Fatal("not factored with pivoting")
	}
	s.Solve(b)
	if !(sparseError(b, want) < 1e-10) {
		t.Errorf("error %.1e", sparseError(b, want))
	}
}

func TestSparseRefusesBadMatricesAndRecovers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	system := squareGrid(12, 1).system(random)
	s := NewSparse(system.Pattern, system.position)
	for i := range int32(len(system.position)) {
		// A diagonal of 1 alone makes the row of I - J zero.
		for _, diagonal := range []float64{1, math.NaN(), math.Inf(-1)} {
			values := slices.Clone(system.values)
			row := values[system.RowStart[i]:system.RowStart[i+1]]
			clear(row)
			row[slices.Index(system.row(i), i)] = diagonal
			if s.Factor(values, 1) {
				t.Errorf("factored with %g alone in row %d of J", diagonal, i)
			}
		}
	}
	want, b := system.manufactured(random, 1)
	if !s.Factor(system.values, 1) {
		t.Fatal("a regular matrix was refused")
	}
	s.Solve(b)
	if !(sparseError(b, want) < 1e-13) {
		t.Errorf("error %.1e", sparseError(b, want))
	}
}

func TestSparseOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	random := rand.New(rand.NewPCG(4, 1))
	system := stencilGrid{nodes: [3]int{64, 56, 1}, periodic: [3]bool{true, true}, reach: 3, species: 1, decades: 14}.system(random)
	want, b := system.manufactured(random, 1)
	var s *Sparse
	x := make([]float64, len(b))
	solve := func() {
		if !s.Factor(system.values, 1) {
			t.Fatal("not factored")
		}
		copy(x, b)
		s.Solve(x)
	}
	var results [][]float64
	for _, cores := range []int{1, 4} {
		runtime.GOMAXPROCS(cores)
		s = NewSparse(system.Pattern, system.position)
		solve()
		results = append(results, slices.Clone(x))
	}
	if s.root().fork == nil {
		t.Error("the system is too small to be divided")
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the result depends on the number of cores")
	}
	if !(sparseError(x, want) < 1e-12) {
		t.Errorf("error %.1e", sparseError(x, want))
	}
	allocations := testing.AllocsPerRun(3, solve)
	if allocations > 0 {
		t.Errorf("%g allocations in a later Factor and Solve", allocations)
	}
}

func TestSparseCostGrowth(t *testing.T) {
	for _, c := range []struct {
		name         string
		small, large [3]int
		periodic     bool
		power        float64
	}{
		{"square", [3]int{128, 128, 1}, [3]int{256, 256, 1}, false, 1.5},
		{"torus", [3]int{128, 128, 1}, [3]int{256, 256, 1}, true, 1.5},
		{"strip", [3]int{8, 256, 1}, [3]int{8, 1024, 1}, false, 1},
		{"cube", [3]int{16, 16, 16}, [3]int{32, 32, 32}, true, 2},
	} {
		cost := func(nodes [3]int) (logFlops, logUnknowns float64) {
			g := stencilGrid{nodes: nodes, periodic: [3]bool{c.periodic, c.periodic, c.periodic}, reach: 1, species: 1}
			system := g.system(rand.New(rand.NewPCG(5, 1)))
			flops, _, _ := NewSparse(system.Pattern, system.position).Cost()
			return math.Log(flops), math.Log(float64(len(system.position)))
		}
		f0, n0 := cost(c.small)
		f1, n1 := cost(c.large)
		power := (f1 - f0) / (n1 - n0)
		if !(math.Abs(power-c.power) < 0.1) {
			t.Errorf("%s: cost grows as N^%.2f, want N^%g", c.name, power, c.power)
		}
	}
}

func BenchmarkSparse(b *testing.B) {
	for _, n := range []int{64, 128, 256} {
		for reach := 1; reach <= 3; reach++ {
			b.Run(fmt.Sprintf("nodes=%d/reach=%d", n, reach), func(b *testing.B) {
				random := rand.New(rand.NewPCG(6, 1))
				system := squareGrid(n, reach).system(random)
				s := NewSparse(system.Pattern, system.position)
				factorFlops, solveFlops, _ := s.Cost()
				x, rhs := system.manufactured(random, 1)
				s.Factor(system.values, 1)
				run := func(name string, flops float64, work func()) {
					b.Run(name, func(b *testing.B) {
						for b.Loop() {
							work()
						}
						b.ReportMetric(flops*float64(b.N)/b.Elapsed().Seconds()/1e9, "Gflop/s")
					})
				}
				run("Factor", factorFlops, func() { s.Factor(system.values, 1) })
				run("Solve", solveFlops, func() {
					copy(x, rhs)
					s.Solve(x)
				})
			})
		}
	}
}
