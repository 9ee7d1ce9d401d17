package pde

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// kinetics is the reaction F in u_t = F(u) + terms with space derivatives.
type kinetics struct {
	p        *Problem
	rates    []expr.Expr
	jacobian []expr.Expr // by rows
	species  []expr.Symbol
	program  *expr.Program // of the rates, then the Jacobian
	scales   []float64     // the size of each species
}

// flatten returns e in a uniform state: with every space derivative 0. The
// result may depend only on the species.
func (p *Problem) flatten(e expr.Expr, species string) (expr.Expr, error) {
	flat := map[expr.Symbol]expr.Expr{}
	for _, q := range p.Free {
		flat[expr.Symbol{Name: q.Name, Kind: expr.Parameter}] = expr.Num(q.Value)
	}
	e = e.Uniform().Substitute(flat)
	for _, s := range expr.Symbols(e) {
		if !s.IsField() {
			return e, InputErrorf("the equation of %s depends on %s, so this analysis does not apply; replace that term by a constant with Set", species, p.Spell(s))
		}
	}
	return e, nil
}

func newKinetics(p *Problem) (*kinetics, error) {
	if err := p.requireSingle(); err != nil {
		return nil, err
	}
	k := &kinetics{p: p, scales: p.withValues().initialScales()}
	for _, s := range p.Species {
		if s.Algebraic {
			return nil, InputErrorf("%s has no time derivative, so this analysis does not apply; follow the steady states with a branch", s.Name)
		}
		rate, err := p.flatten(s.Rate, s.Name)
		if err != nil {
			return nil, err
		}
		k.rates, k.species = append(k.rates, rate), append(k.species, s.Symbol())
		for _, other := range p.Species {
			k.jacobian = append(k.jacobian, rate.Diff(other.Symbol()))
		}
	}
	k.program = expr.Compile(nil, k.species, slices.Concat(k.rates, k.jacobian)...)
	return k, nil
}

// Reactions returns the rate of each species in a uniform state, as a formula
// in the species alone.
func Reactions(p *Problem) ([]expr.Expr, error) {
	k, err := newKinetics(p)
	if err != nil {
		return nil, err
	}
	return k.rates, nil
}

// initialScales returns the size of each species at the start, or failing that of the others.
func (p *Problem) initialScales() []float64 {
	scales := make([]float64, len(p.Species))
	for i, s := range p.Species {
		scales[i] = numeric.Largest(p.sample(s.Initial, p.spacePoints()))
	}
	for i := range scales {
		scales[i] = cmp.Or(scales[i], slices.Max(scales), 1)
	}
	return scales
}

// reaction returns F(u) and its Jacobian.
func (k *kinetics) reaction(u []float64) (rates, jacobian []float64) {
	values := make([]float64, len(k.rates)+len(k.jacobian))
	k.program.Run(slices.Collect(slices.Chunk(values, 1)), slices.Collect(slices.Chunk(u, 1)))
	return values[:len(u)], values[len(u):]
}

// state returns the value of each species in u.
func (k *kinetics) state(u []float64) func(expr.Symbol) float64 {
	return func(s expr.Symbol) float64 { return u[k.p.Index(s.Name)] }
}

// eval returns the values of exprs in a state.
func (k *kinetics) eval(exprs []expr.Expr, u []float64) []float64 {
	values := make([]float64, len(exprs))
	for i, e := range exprs {
		values[i], _ = e.Rounded(k.state(u), 0)
	}
	return values
}

// balanced reports whether each rate at u is within rounding, or a relative
// change in u, of zero.
func (k *kinetics) balanced(u []float64, tolerance float64) bool {
	rates, jacobian := k.reaction(u)
	for i, rate := range rates {
		if rate == 0 {
			continue
		}
		_, allowed := k.rates[i].Rounded(k.state(u), operationError)
		for j, v := range u {
			if change := math.Abs(jacobian[i*len(u)+j] * v); numeric.Finite(change) {
				allowed += tolerance * change
			}
		}
		if !(math.Abs(rate) <= allowed) || !numeric.Finite(rate) {
			return false
		}
	}
	return true
}

// operationError is a generous bound on the relative rounding error of one operation.
const operationError = 8 * numeric.Epsilon

// eigenvalues returns the eigenvalues of a square matrix by falling real part, or nil if
// the matrix is not finite.
func eigenvalues(n int, matrix []float64) []complex128 {
	var eigen mat.Eigen
	if !numeric.AllFinite(matrix) || !eigen.Factorize(mat.NewDense(n, n, matrix), mat.EigenNone) {
		return nil
	}
	values := eigen.Values(nil)
	slices.SortStableFunc(values, func(a, b complex128) int { return cmp.Compare(real(b), real(a)) })
	return values
}
