package galerkin

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/stencil"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/steady"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

// A balance is the steady system F(u) = 0. Each equation is divided by the area of its
// B-spline, which makes it a rate for pseudo-time.
type balance struct {
	*system
	layout     *steady.Layout
	places     []int
	areas      []float64 // for each unknown
	state      []float64
	linearised []float64 // the unknowns
}

// Balance implements [stencil.Discretisation]. With no mass matrix to carry it, the ghost
// penalty joins the diffusion of each species, or else its reaction.
func (d *Discretisation) Balance(evaluations *int) stencil.Equations {
	p, laws := d.model.Problem, d.model.Phases[0].Laws
	b := &balance{system: d.newSystem(laws), layout: &steady.Layout{Axes: 2, Species: len(p.Species)}, state: d.newState()}
	b.evaluations = evaluations
	for i, s := range p.Species {
		own := &laws.Coupling[i][i]
		strength, penalty := own.Reaction, d.mesh.penalty(d.mass.pattern, 0)
		if diffusion := own.Diffusion(0).Add(own.Diffusion(1)); !diffusion.Is(0) {
			strength, penalty = diffusion, d.mesh.penalty(d.mass.pattern, 2)
		}
		_, size := d.model.Initially(strength.Abs())
		block := &b.linear[i][i]
		if block.values == nil {
			*block = d.mass.zeros()
		}
		vector.Sum(block.values, 0, vector.Term{Weight: 1, Values: block.values}, vector.Term{Weight: -cmp.Or(size, 1), Values: penalty.values})
		l := b.layout
		for n, node := range d.mesh.nodes {
			b.places, b.areas = append(b.places, i*d.mesh.grid.Size+d.mesh.places[n]), append(b.areas, d.mesh.cellArea(int32(n)))
			l.Kind, l.Position, l.Fixed = append(l.Kind, int32(i)), append(l.Position, [3]int32{int32(node[0]), int32(node[1])}), append(l.Fixed, false)
			l.Volume, l.Mass = append(l.Volume, b.areas[n]/(p.Space[0].Length()*p.Space[1].Length())), append(l.Mass, numeric.Indicator(!p.HasRates() || !s.Algebraic))
		}
	}
	return b
}

func (b *balance) Layout() *steady.Layout { return b.layout }

func (b *balance) Places() []int { return b.places }

func (b *balance) Residual(dst, x []float64) {
	b.scatter(b.state, x)
	b.force(0, b.state)
	vector.Div(dst, b.f, b.areas)
}

func (b *balance) Linearise(x []float64) {
	b.linearised = append(b.linearised[:0], x...)
	b.scatter(b.state, x)
	b.Update(0, b.state)
}

// eachBlock visits the parts of the Jacobian.
func (b *balance) eachBlock(do func(i, j int, block matrix)) {
	for i := range b.linear {
		for j, block := range slices.Concat(b.linear[i], b.slopes[i]) {
			if block.values != nil {
				do(i, j%len(b.linear), block)
			}
		}
	}
}

// differentiate sets dst to the Jacobian times v by a central difference, which takes in the integrals too.
func (b *balance) differentiate(dst, v []float64) {
	const relativeStep = 1e-5 // about the cube root of rounding
	step, behind := relativeStep*cmp.Or(vector.MaxAbs(b.linearised), 1)/cmp.Or(vector.MaxAbs(v), 1), b.newVector()
	b.Residual(dst, floats.AddScaledTo(b.newVector(), b.linearised, step, v))
	b.Residual(behind, floats.AddScaledTo(b.newVector(), b.linearised, -step, v))
	vector.Sum(dst, 0, vector.Term{Weight: 0.5 / step, Values: dst}, vector.Term{Weight: -0.5 / step, Values: behind})
}

func (b *balance) Product(dst, v []float64) {
	if len(b.uniforms.integrands) > 0 {
		b.differentiate(dst, v)
		return
	}
	clear(dst)
	b.eachBlock(func(i, j int, block matrix) { block.addProduct(b.mesh.part(dst, i), b.mesh.part(v, j)) })
	vector.Div(dst, dst, b.areas)
}

func (b *balance) Entries(_ bool, add func(row, column int, v float64)) {
	n := len(b.mesh.nodes)
	b.eachBlock(func(i, j int, block matrix) {
		for row := range n {
			for e := block.RowStart[row]; e < block.RowStart[row+1]; e++ {
				add(i*n+row, j*n+int(block.Columns[e]), block.values[e]/b.areas[row])
			}
		}
	})
}

// Interpolate returns the projection of a steady state on another mesh.
func (b *balance) Interpolate(h grid.History) (x []float64) {
	area, space := &b.mesh.area, b.model.Problem.Space
	for _, values := range h.Values(pde.Points{space[0].Name: area.columns[expr.X], space[1].Name: area.columns[expr.Y]}) {
		x = append(x, b.fit(values)...)
	}
	return x
}
