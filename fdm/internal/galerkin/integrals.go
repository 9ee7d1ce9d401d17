package galerkin

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// uniforms are the values that all points share: the time, then the problem's integrals.
type uniforms struct {
	symbols    []expr.Symbol
	values     []float64
	integrands []*sampler
}

// checkIntegrals refuses the functionals that are not integrals of values and slopes.
func checkIntegrals(p *pde.Problem) error {
	for _, f := range p.Functionals {
		if f.Kind != pde.Integral || slices.ContainsFunc(expr.Fields(f.Of), secondOrder) {
			return pde.InputErrorf("%s cannot take %s; it takes integrals and means of the species and their slopes, but no values at a point", pde.Shape, f.Symbol)
		}
	}
	return nil
}

func (d *Discretisation) newUniforms(l *model.Laws) *uniforms {
	u := &uniforms{symbols: []expr.Symbol{expr.T}, values: make([]float64, 1+len(l.Functionals))}
	for _, f := range l.Functionals {
		u.symbols = append(u.symbols, f.Symbol)
	}
	for _, f := range l.Functionals {
		u.integrands = append(u.integrands, d.newSampler(&d.mesh.area, u.symbols, d.model.Bind(f.Of)))
	}
	return u
}

// at returns the values at a time, given the coefficients. An integral may hold those before it.
func (u *uniforms) at(t float64, coefficients []float64) []float64 {
	u.values[0] = t
	for n, s := range u.integrands {
		u.values[1+n] = floats.Sum(s.run(u.values, coefficients)[0])
	}
	return u.values
}
