package pde

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// SmoothData returns the problem with each `data` replaced by the start of its
// Fourier series: the given number of modes along each axis, from 1 to 64.
func (p *Problem) SmoothData(modes int) (_ *Problem, err error) {
	if err := p.Ready(); err != nil {
		return nil, err
	}
	if modes < 1 || modes > 64 {
		return nil, InputErrorf("data are smoothed to between 1 and 64 modes, not %d", modes)
	}
	statements := slices.DeleteFunc(slices.Clone(p.statements), func(s statement) bool { return s.kind == table })
	for _, m := range p.measured {
		series := termOf(project(m.field, p.Space, modes))
		for i, s := range statements {
			starts := false
			if s.kind == equality {
				s.terms[0].walk(func(t *term) { starts = starts || t.kind == callTerm && t.text == m.species })
			}
			if starts {
				statements[i].terms = []*term{s.terms[0], s.terms[1].replaced("data", series)}
			}
		}
	}
	return p.rebuild(statements)
}

// replaced returns t with a name written as another term.
func (t *term) replaced(name string, by *term) *term {
	if t.kind == nameTerm && t.text == name {
		return by
	}
	copied := *t
	copied.args = nil
	for _, a := range t.args {
		copied.args = append(copied.args, a.replaced(name, by))
	}
	return &copied
}

// project returns the least-squares Fourier series of f. The modes are
// orthogonal on the midpoints of a uniform grid.
func project(f expr.Expr, space []Axis, modes int) expr.Expr {
	n := []int{2048, 192}[len(space)-1]
	basis := []expr.Expr{one}
	var midpoints [][]float64
	for _, a := range space {
		margin := a.Length() / float64(2*n)
		midpoints = append(midpoints, Linspace(a.Min+margin, a.Max-margin, n))
		var shapes []expr.Expr
		for k := 1.0; len(shapes) < modes; k++ {
			shapes = append(shapes, a.modes(k*a.fundamental())...)
		}
		for _, earlier := range basis {
			for _, shape := range shapes {
				basis = append(basis, earlier.Mul(shape))
			}
		}
	}
	points := Mesh(space, midpoints...)
	at := func(e expr.Expr) []float64 { return e.Eval(len(points[expr.X.Name]), points.Column) }
	values, series := at(f), zero
	for _, shape := range basis {
		wave := at(shape)
		series = series.Add(expr.Num(floats.Dot(values, wave) / floats.Dot(wave, wave)).Mul(shape))
	}
	return series
}
