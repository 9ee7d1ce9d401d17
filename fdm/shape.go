package fdm

import (
	"github.com/rdlab-go/rdlab/fdm/internal/adapt"
	"github.com/rdlab-go/rdlab/fdm/internal/galerkin"
	"github.com/rdlab-go/rdlab/pde"
)

// checkShape refuses what the solver of shapes cannot take, if the problem has one.
func (o Options) checkShape(p *pde.Problem) error {
	switch {
	case !p.Shaped():
		return nil
	case o.Scheme != Auto && o.Scheme != BDF:
		return pde.InputErrorf("%s takes adaptive implicit steps; leave out the scheme and dt", pde.Shape)
	case o.grid(p).Cells() > float64(galerkin.MostCells(len(p.Species))):
		return pde.InputErrorf("%s takes at most %d cells in all; use fewer, as its splines need far fewer than differences do", pde.Shape, galerkin.MostCells(len(p.Species)))
	}
	return p.Refuse("the solver for "+string(pde.Shape), pde.Shape, pde.LargeTable, pde.NoTime, pde.Nonlocal)
}

// limitToShape gives a job the limits of the solver of shapes, if its problem has one.
func limitToShape(a *adapt.Job) {
	if p := a.Model.Problem; p.Shaped() {
		a.First, a.MostValues = galerkin.FirstSpacings(a.Model, a.Tol), min(a.MostValues, len(p.Species)*galerkin.MostCells(len(p.Species)))
	}
}
