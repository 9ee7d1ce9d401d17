package pinnlib

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// A Recipe is a complete method, carried out as written: a network, a loss and
// a sequence of optimisers. It is plain data, and encodes as JSON.
type Recipe struct {
	Name    string `json:",omitzero"`
	Network Network
	Loss    Loss
	Stages  []Stage
	Float32 bool `json:",omitzero"` // train in single precision
}

// A Network maps coordinates and a family's parameters to the species. Along a
// periodic axis it sees only a sine and a cosine, so it is exactly periodic.
type Network struct {
	Hidden     []int      // the width of each hidden layer
	Activation Activation `json:",omitzero"` // default Tanh
	Inputs     Scaling    `json:",omitzero"` // default Centered

	// Wave makes the hidden layers see only z = θ₁x + θ₂t + θ₃. In a family,
	// x is multiplied by √ρ and t by ρ, for each parameter ρ.
	Wave bool `json:",omitzero"`
	// Steepness multiplies z, for a front much narrower than the domain; default 1.
	Steepness float64 `json:",omitzero"`
	// Drift adds this many higher powers of t to z, for a front whose speed changes.
	Drift int `json:",omitzero"`
	// LearnPowers trains those powers of ρ, starting from 1/2 and 1.
	LearnPowers bool `json:",omitzero"`
	// Bypass adds a linear function of the inputs to the outputs. A front's tails
	// are exponential, so the sigmoid of a bounded network needs just that there.
	Bypass bool `json:",omitzero"`
	// Corners adds an input for each jump or kink in the initial state.
	Corners []Corner `json:",omitzero"`

	// Ranges gives each species' typical values. Without it, outputs are used as they are.
	Ranges []Range `json:",omitzero"`
	// Bounded confines each species to its range, through a sigmoid.
	Bounded bool `json:",omitzero"`
	// Gain multiplies the argument of that sigmoid; default 1.
	Gain float64 `json:",omitzero"`
}

// sameAs reports whether the same weights mean the same function in both.
func (n Network) sameAs(other Network) bool {
	type fields Network // without its String method
	return fmt.Sprint(fields(n)) == fmt.Sprint(fields(other))
}

// shape writes the hidden layers as "2x20", or as "30,20,10" if they differ.
func (n Network) shape() string {
	if len(slices.Compact(slices.Clone(n.Hidden))) == 1 {
		return fmt.Sprintf("%dx%d", len(n.Hidden), n.Hidden[0])
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(n.Hidden), "[]"), " ", ",")
}

// String describes the network briefly, as in "2x20 tanh, wave layer".
func (n Network) String() string {
	text := n.shape() + " " + string(cmp.Or(n.Activation, Tanh))
	if n.Wave {
		text += ", wave layer"
	}
	if n.Bounded {
		text += ", bounded"
	}
	if len(n.Corners) > 0 {
		text += ", corner inputs"
	}
	return text
}

// A Range is an interval of values.
type Range struct{ Min, Max float64 }

// An Activation is the nonlinearity of the hidden layers.
type Activation = train.Activation

// The activations.
const (
	Tanh    Activation = "tanh"
	Swish   Activation = "swish"
	Sigmoid Activation = "sigmoid"
	Sine    Activation = "sine"
)

// A Scaling says how coordinates become inputs.
type Scaling string

// The scalings.
const (
	// Centered maps every axis to [-1, 1]; a parameter that spans more than a
	// decade, by its logarithm. The first layer's biases start at random.
	Centered Scaling = "centered"
	// Unscaled uses the coordinates as they are.
	Unscaled Scaling = "unscaled"
	// Doubled is the scaling of Rohrhofer et al.: space is doubled, and time and
	// parameters map to [0, 2]; a wave layer's parameters are just doubled.
	Doubled Scaling = "doubled"
)

// A Loss is a weighted sum of mean squared errors. A term with no points is left out.
type Loss struct {
	Residual Term `json:",omitzero"` // the equation, inside the domain
	Initial  Term `json:",omitzero"`
	Boundary Term `json:",omitzero"` // shared equally among the sides that have a condition
	// Edges treats the initial state as one more side, in a single term.
	Edges Term `json:",omitzero"`
	// Labels is the exact solution inside the domain: supervised training. In a
	// family the labels lie at the ends of each parameter's range.
	Labels Term `json:",omitzero"`
	// Data are measurements, with weight DataWeight (default 1).
	Data       *Data   `json:",omitzero"`
	DataWeight float64 `json:",omitzero"`

	// Lambda divides the residual by λ|F| + 1, where F is the reaction term.
	Lambda float64 `json:",omitzero"`
	// Dimensionless measures every error against the species' range, and the
	// problem's own scales of time and length.
	Dimensionless bool `json:",omitzero"`
	// Margins writes the equation and the labels of a bounded network for
	// log(s + Margins.Min) - log(1 - s + Margins.Max), where s is the position in
	// the range. Errors near a bound then count in proportion to the distance from it.
	Margins *Range `json:",omitzero"`
}

// A Term says where one kind of error is measured.
type Term struct {
	Points   int
	Weight   float64  `json:",omitzero"` // default 1
	Sampling Sampling `json:",omitzero"` // default Halton
	// Redraw takes fresh points at every Adam step.
	Redraw bool `json:",omitzero"`
	// AtEnds puts each of a family's parameters at one end of its range.
	AtEnds bool `json:",omitzero"`
}

// Data holds measured values, one slice for each species. NaN marks a missing
// value, and a nil slice a species that was not observed.
type Data struct {
	Points pde.Points
	Values [][]float64
}

// A Sampling is a way to spread points.
type Sampling = train.Sampling

// The samplings.
const (
	Uniform        = train.Uniform
	LatinHypercube = train.LatinHypercube
	Halton         = train.Halton // low discrepancy
)

// A Stage is one optimiser's turn.
type Stage struct {
	Optimizer Optimizer
	Steps     int
	Rate      float64 `json:",omitzero"` // Adam's learning rate; default 1e-3
	Decay     float64 `json:",omitzero"` // its factor in 1000 steps, applied smoothly; default 1
	Epsilon   float64 `json:",omitzero"` // Adam's ε; default 1e-7
	StopLoss  float64 `json:",omitzero"` // ends L-BFGS or Gauss-Newton early
	// Refine first moves the fixed points to where their residuals are large.
	Refine bool `json:",omitzero"`
}

// An Optimizer is a way to lower the loss.
type Optimizer string

// The optimisers.
const (
	Adam        Optimizer = "adam"
	LBFGS       Optimizer = "lbfgs"
	GaussNewton Optimizer = "gauss-newton"
)

// FisherPaper returns the wave-PINN of Rohrhofer, Posch, Gößnitzer and Geiger
// (Comput. Phys. Commun. 307, 2025), with λ = 1, as their code runs it. A
// family gets a third layer, twice the steps and, if it has an exact solution,
// labels at the ends of its range.
func FisherPaper(p *pde.Problem) *Recipe {
	fresh := Term{Points: 1024, Sampling: LatinHypercube, Redraw: true}
	r := &Recipe{
		Name: "fisher-paper",
		Network: Network{Hidden: []int{20, 20}, Inputs: Doubled, Wave: true, Bounded: true,
			Ranges: slices.Repeat([]Range{{0, 1}}, len(p.Species))},
		// Picking with replacement from a hypercube on each edge leaves the points uniform.
		Loss:   Loss{Residual: fresh, Edges: Term{Points: 1024, Sampling: Uniform, Redraw: true}, Lambda: 1},
		Stages: []Stage{{Optimizer: Adam, Steps: 50_000, Decay: 0.95}},
	}
	if len(p.Family) > 0 {
		r.Network.Hidden, r.Stages[0].Steps = []int{20, 20, 20}, 100_000
		if p.HasExact() {
			r.Loss.Labels = fresh
		}
	}
	return r
}

// FHNPaper returns the PINN of Ivanović, Savović and Savović (Computation 13,
// 2025), in float32 with unscaled inputs and fixed points.
func FHNPaper() *Recipe {
	points := func(n int) Term { return Term{Points: n, Sampling: Uniform} }
	return &Recipe{
		Name:    "fhn-paper",
		Network: Network{Hidden: []int{30, 30, 30}, Inputs: Unscaled},
		Loss:    Loss{Residual: points(8000), Boundary: points(400), Initial: points(800)},
		Stages:  []Stage{{Optimizer: Adam, Steps: 40_000}, {Optimizer: LBFGS, Steps: 200, StopLoss: 1e-8}},
		Float32: true,
	}
}

// NamedRecipe returns "fisher-paper" or "fhn-paper".
func NamedRecipe(name string, p *pde.Problem) (*Recipe, error) {
	switch name {
	case "fisher-paper":
		return FisherPaper(p), nil
	case "fhn-paper":
		return FHNPaper(), nil
	}
	return nil, pde.InputErrorf("unknown recipe %q: there are fisher-paper and fhn-paper", name)
}
