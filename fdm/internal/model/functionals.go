package model

import (
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// observed returns the formulas of the functionals and of what is shown, but for the kernels.
func (m *Model) observed() (exprs []expr.Expr) {
	for _, f := range m.Problem.Functionals {
		f.Kernel = expr.Expr{}
		exprs = append(exprs, f.Formulas()...)
	}
	for _, s := range m.Problem.Shown {
		exprs = append(exprs, s.Formula)
	}
	return exprs
}

// addObserved gives the laws their functionals and shown expressions, regularised as the rates are.
func (l *Laws) addObserved(p *pde.Problem, regularise func(expr.Expr) expr.Expr) {
	l.Functionals = slices.Clone(p.Functionals)
	for n, f := range l.Functionals {
		l.Functionals[n].Of = regularise(f.Of)
	}
	for _, s := range p.Shown {
		l.Shown = append(l.Shown, regularise(s.Formula))
	}
}

// InRates reports, for each functional, whether the rates or the conditions depend on it.
func (l *Laws) InRates() []bool {
	if len(l.Functionals) == 0 {
		return nil
	}
	needed, held := make([]bool, len(l.Functionals)), expr.State(Formulas(l.Species)...)
	for n, f := range slices.Backward(l.Functionals) {
		needed[n] = slices.ContainsFunc(held, func(v expr.Symbol) bool { return v.Base() == f.Symbol })
		if needed[n] {
			held = append(held, expr.State(f.Formulas()...)...)
		}
	}
	return needed
}

// Nonlocal reports whether the rates or the conditions depend on the state at other places.
func (l *Laws) Nonlocal() bool { return slices.Contains(l.InRates(), true) }

// Convolves reports whether there is a convolution, which needs a uniform grid.
func (m *Model) Convolves() bool {
	return slices.ContainsFunc(m.Problem.Functionals, func(f pde.Functional) bool { return f.Kind == pde.Convolution })
}

// checkKernels refuses one that cannot be wrapped round a periodic axis.
func (m *Model) checkKernels() error {
	for _, f := range m.Problem.Functionals {
		if f.Kind != pde.Convolution {
			continue
		}
		if _, err := grid.NewKernel(m.Problem.Space, m.Bind(f.Kernel)); err != nil {
			return err
		}
	}
	return nil
}

// startOf returns a symbol that stands for a functional as it is in the initial state.
func (m *Model) startOf(v expr.Symbol) expr.Expr {
	if !m.starts[v].Given() {
		m.starts[v], _ = m.Problem.AtStart(expr.Var(v))
	}
	return m.starts[v]
}
