package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// checkPoints is the number of points on each axis at which runs are compared.
const checkPoints = 100

// distance returns the RMS difference of two runs for t > 0, relative to the
// largest magnitude, for the worst species. It is taken on the uniform grid that
// defines the tolerance, and also at the coarse run's nodes, which show layers
// that fall between those points.
func distance(coarse, fine *result) (worst float64) {
	var uniform, nodes [2][]float64
	for k := range 2 {
		uniform[k], nodes[k] = []float64{0}, []float64{0}
		if k < len(coarse.axes) {
			a := coarse.axes[k]
			uniform[k], nodes[k] = pde.Linspace(a.Min, a.Max, checkPoints), pde.Linspace(a.Min, a.Max, a.cells+1)
		}
	}
	times := pde.Linspace(coarse.stamps[0], max(coarse.stamps[len(coarse.stamps)-1], fine.stamps[len(fine.stamps)-1]), checkPoints)
	meshes := [2][2]*mesh{{coarse.mesh(uniform), fine.mesh(uniform)}, {coarse.mesh(nodes), fine.mesh(nodes)}}
	scratch := [2][]float64{make([]float64, len(coarse.frames[0])), make([]float64, len(fine.frames[0]))}
	squares, sizes := make([][2]float64, coarse.species), make([]float64, coarse.species)
	var counts [2]float64
	for n, t := range times {
		states := [2][]float64{coarse.blend(scratch[0], t), fine.blend(scratch[1], t)}
		for m, pair := range meshes {
			if m == 1 && (n == 0 || n%9 != 0) {
				continue
			}
			for s := range squares {
				a, b := pair[0].sample(coarse.field(states[0], s)), pair[1].sample(fine.field(states[1], s))
				if sizes[s] = max(sizes[s], vector.MaxAbs(b)); n > 0 && fine.peak[s] > 0 {
					vector.Sum(a, 0, vector.Term{Weight: 1, Values: a}, vector.Term{Weight: -1, Values: b})
					squares[s][m] += vector.RelativeSquares(a, pair[0].zeros, fine.peak[s])
				}
			}
			if n > 0 {
				counts[m] += float64(len(pair[0].values))
			}
		}
	}
	for s, sum := range squares {
		if noise := 100 * max(coarse.noise[s], fine.noise[s]); fine.peak[s] > noise {
			worst = max(worst, math.Sqrt(max(sum[0]/counts[0], sum[1]/counts[1]))/max(sizes[s]/fine.peak[s], 1e-3))
		} else if coarse.peak[s] > noise {
			worst = unknownError
		}
	}
	if !(worst < unknownError) {
		return unknownError
	}
	return worst
}

// A mesh samples fields at every pair of some values of x and of y.
type mesh struct {
	*history
	windows             [2][]window
	values, zeros, line []float64
}

func (h *history) mesh(at [2][]float64) *mesh {
	n := len(at[0]) * len(at[1])
	m := &mesh{history: h, values: make([]float64, n), zeros: make([]float64, n), line: make([]float64, h.axes[0].nodes)}
	for k, a := range [2]axis{h.axes[0], h.across(0)} {
		for _, v := range at[k] {
			m.windows[k] = append(m.windows[k], a.window(v, h.width))
		}
	}
	return m
}

func (m *mesh) sample(field []float64) []float64 {
	clear(m.values)
	for j := range m.windows[1] {
		addLine(m.values[j*len(m.windows[0]):], 1, m.history.line(m.line, field, &m.windows[1][j]), m.windows[0])
	}
	return m.values
}

// unresolved says which axes need more cells: all but one along which the high
// differences are negligible, both in themselves and beside the other's.
func (r *result) unresolved(tol float64) [2]bool {
	if len(r.axes) == 1 {
		return [2]bool{true}
	}
	var rough [2]float64
	for k, a := range r.axes {
		p := r.grid.order
		difference := axis{h: 1, stride: a.stride}.central(p, p)
		margin := [2]int{}
		margin[k] = p / 2
		line := make([]float64, r.axes[0].nodes-2*margin[0])
		for n := 0; n < len(r.frames); n += 1 + len(r.frames)/16 {
			for s, peak := range r.peak {
				for j := margin[1]; j < r.axes[1].nodes-margin[1]; j++ {
					vector.Even(line, r.field(r.frames[n], s), r.offset([2]int{margin[0], j}), difference)
					rough[k] = max(rough[k], vector.MaxAbs(line)/(peak+1e-280))
				}
			}
		}
	}
	if max(rough[0], rough[1]) < tol/1000 {
		return [2]bool{} // only the steps need tightening
	}
	return [2]bool{rough[0] >= min(tol, rough[1])/100, rough[1] >= min(tol, rough[0])/100}
}
