package pinnlib

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// A model is a Network applied to a problem over one window of time.
type model struct {
	Network
	problem *pde.Problem
	// typical is the problem with its unknown parameters at their guesses.
	typical *pde.Problem
	window  pde.Axis
	net     *train.Net
	// unknowns maps the parameters that are being learned to their formulas in
	// the net's last scalars. They are no longer axes.
	unknowns map[expr.Symbol]expr.Expr
	family   []pde.Axis
	scalars  []scalarStart

	values, defects func() *train.Evaluator // see piece
}

// A scalarStart is the interval that a trainable number starts in.
type scalarStart struct{ centre, radius float64 }

var (
	num = expr.Num
	one = expr.Num(1)
)

// newModel builds the net. The family's parameters named in learn become
// trainable, starting from the given values and staying within their ranges.
func newModel(p *pde.Problem, n Network, window pde.Axis, learn []pde.Param) *model {
	n.Inputs = cmp.Or(n.Inputs, Centered)
	m := &model{Network: n, problem: p, typical: p, window: window, unknowns: map[expr.Symbol]expr.Expr{}}
	start := func(a pde.Axis) int {
		return slices.IndexFunc(learn, func(l pde.Param) bool { return l.Name == a.Name })
	}
	m.family = slices.DeleteFunc(slices.Clone(p.Family), func(a pde.Axis) bool { return start(a) >= 0 })
	inputs := m.inputs()
	for _, a := range p.Family {
		if i := start(a); i >= 0 {
			s := (learn[i].Value - a.Min) / a.Length()
			logit := m.scalar(math.Log(s/(1-s)), 0)
			m.unknowns[a.Symbol()] = num(a.Min).Add(num(a.Length()).Div(one.Add(expr.Apply(expr.Exp, logit.Neg()))))
		}
	}
	m.net = &train.Net{
		Inputs: inputs, Hidden: n.Hidden, Outputs: len(p.Species), Activation: cmp.Or(n.Activation, Tanh),
		Bypass: n.Bypass, Squash: n.Bounded, Gain: cmp.Or(n.Gain, 1), Scalars: len(m.scalars),
	}
	return m
}

// axes returns space, the window and the family.
func (m *model) axes() []pde.Axis {
	return slices.Concat(m.problem.Space, []pde.Axis{m.window}, m.family)
}

// scalar adds a trainable number.
func (m *model) scalar(centre, radius float64) expr.Expr {
	m.scalars = append(m.scalars, scalarStart{centre, radius})
	return expr.Var(train.Scalar(len(m.scalars) - 1))
}

// fraction maps an axis to [0, 1].
func fraction(a pde.Axis) expr.Expr {
	return expr.Var(a.Symbol()).Sub(num(a.Min)).Mul(num(1 / a.Length()))
}

// logarithmic reports whether a family's parameter is treated by its logarithm.
func (m *model) logarithmic(a pde.Axis) bool {
	return m.Inputs == Centered && slices.Contains(m.family, a) && a.Logarithmic()
}

func (m *model) scaled(a pde.Axis) expr.Expr {
	v := expr.Var(a.Symbol())
	switch {
	case m.Inputs == Unscaled:
		return v
	case m.Inputs == Doubled && slices.Contains(m.problem.Space, a):
		return num(2).Mul(v)
	case m.Inputs == Doubled:
		return num(2).Mul(fraction(a))
	case m.logarithmic(a):
		return expr.Apply(expr.Log, v.Div(num(a.Min))).Mul(num(2 / math.Log(a.Max/a.Min))).Sub(one)
	}
	return num(2).Mul(fraction(a)).Sub(one)
}

func (m *model) inputs() []expr.Expr {
	if m.Wave {
		return []expr.Expr{m.wave()}
	}
	var inputs []expr.Expr
	for _, a := range m.axes() {
		if angle := num(2 * math.Pi).Mul(fraction(a)); a.Periodic {
			inputs = append(inputs, expr.Apply(expr.Cos, angle), expr.Apply(expr.Sin, angle))
		} else {
			inputs = append(inputs, m.scaled(a))
		}
	}
	for _, c := range m.Corners {
		inputs = append(inputs, c.input(m.problem))
	}
	return inputs
}

// wave returns the travelling coordinate z. Its weights start as a Glorot layer
// would, or in a family as three layers of one weight.
func (m *model) wave() expr.Expr {
	radius, biasRadius := math.Sqrt(6/float64(len(m.problem.Space)+2)), 0.0
	if len(m.family) > 0 {
		radius, biasRadius = math.Sqrt(3), math.Sqrt(3)
	}
	space := num(0)
	for _, a := range m.problem.Space {
		space = space.Add(m.scalar(0, radius).Mul(m.scaled(a)))
	}
	time := m.scaled(m.window)
	if m.Inputs == Centered {
		// Measured from the start, when a family's fronts all stand in one place.
		time, biasRadius = fraction(m.window), 0
		if len(m.family) > 0 {
			space = space.Add(m.scalar(0, 0))
		}
	}
	time = m.scalar(0, radius).Mul(time)
	// The powers come as Chebyshev polynomials, which are nearly orthogonal.
	s := num(2).Mul(fraction(m.window)).Sub(one)
	for k, previous, current := 0, one, s; k < m.Drift; k++ {
		previous, current = current, num(2).Mul(s).Mul(current).Sub(previous)
		time = time.Add(m.scalar(0, 0).Mul(current))
	}
	for _, a := range m.family {
		space, time = space.Mul(m.power(a, 0.5)), time.Mul(m.power(a, 1))
	}
	return space.Add(time).Mul(num(cmp.Or(m.Steepness, 1))).Add(m.scalar(0, biasRadius))
}

// power returns a wave layer's factor ρⁿ for the parameter ρ.
func (m *model) power(a pde.Axis, n float64) expr.Expr {
	rho := expr.Var(a.Symbol()).Mul(num(map[Scaling]float64{Centered: 1 / a.Max, Unscaled: 1, Doubled: 2}[m.Inputs]))
	switch {
	case m.LearnPowers && a.Min <= 0:
		return one.Add(m.scalar(0, 0).Mul(m.scaled(a)))
	case m.LearnPowers:
		return expr.Apply(expr.Exp, m.scalar(n, 0).Mul(expr.Apply(expr.Log, rho)))
	case n == 0.5:
		return expr.Apply(expr.Sqrt, rho)
	}
	return rho
}

// species returns the formula of species s in the net's outputs.
func (m *model) species(s int) expr.Expr {
	output := expr.Var(train.Output(s))
	if m.Ranges == nil {
		return output
	}
	r := m.Ranges[s]
	if m.Bounded {
		return num(r.Min).Add(num(r.Max - r.Min).Mul(output))
	}
	return num((r.Min + r.Max) / 2).Add(num((r.Max - r.Min) / 2).Mul(output))
}

// inOutputs rewrites a formula of the problem in the net's outputs and scalars.
func (m *model) inOutputs(e expr.Expr) expr.Expr {
	e = e.Expand().Substitute(m.unknowns)
	with := map[expr.Symbol]expr.Expr{}
	for _, symbol := range expr.Symbols(e) {
		if !symbol.IsField() {
			continue
		}
		u := m.species(m.problem.Index(symbol.Name))
		for _, along := range symbol.Directions() {
			u = u.Total(along)
		}
		with[symbol] = u
	}
	return e.Substitute(with)
}

// defect returns u_t minus the right side, for species s.
func defect(s pde.Species) expr.Expr { return expr.Var(s.Symbol().Along(expr.T)).Sub(s.Rate) }

// initialWeights draws Glorot-uniform matrices with zero biases. Zero biases
// would make a net of centred inputs an odd function, so its first are random.
func (m *model) initialWeights(rng *rand.Rand) []float64 {
	theta := make([]float64, m.net.Size())
	fill := func(values []float64, centre, radius float64) {
		for i := range values {
			values[i] = centre + radius*(2*rng.Float64()-1)
		}
	}
	for i, l := range m.net.Layers() {
		radius := math.Sqrt(6 / float64(l.In+l.Out))
		if i == len(m.Hidden) && m.Bypass { // start from next to nothing, which the bypass can mend at once
			radius *= 0.01
		}
		fill(theta[l.Matrix:l.Bias], 0, radius)
		if i == 0 && m.Inputs == Centered {
			fill(theta[l.Bias:][:l.Out], 0, 0.5)
		}
	}
	for k, s := range m.scalars {
		fill(theta[len(theta)-len(m.scalars)+k:][:1], s.centre, s.radius)
	}
	return theta
}

// inherit returns weights for m that compute the same function as theta does in
// the narrower model old. Nothing reads the new units yet.
func (m *model) inherit(old *model, theta []float64, rng *rand.Rand) []float64 {
	grown := m.initialWeights(rng)
	layers := m.net.Layers()
	for i, from := range old.net.Layers() {
		to := layers[i]
		for unit := range from.Out {
			row := grown[to.Matrix+unit*to.In:][:to.In]
			clear(row)
			copy(row, theta[from.Matrix+unit*from.In:][:from.In])
		}
		copy(grown[to.Bias:], theta[from.Bias:][:from.Out])
		// New units start near old ones, which have found the solution's scales.
		for unit := from.Out; unit < to.Out; unit++ {
			const spread = 0.3
			like := rng.IntN(from.Out)
			for k := range to.In {
				at := to.Matrix + unit*to.In + k
				grown[at] = grown[to.Matrix+like*to.In+k]*(1+spread*rng.NormFloat64()) + spread*grown[at]
			}
			grown[to.Bias+unit] = grown[to.Bias+like] + spread*rng.NormFloat64()
		}
	}
	copy(grown[len(grown)-len(m.scalars):], theta[len(theta)-len(m.scalars):])
	return grown
}
