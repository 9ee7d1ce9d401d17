package chart

import (
	"math"
	"math/rand/v2"

	"github.com/rdlab-go/rdlab/pde"
)

const fisherText = `u_t = mu*u_xx + rho*u*(1 - u)
	mu = 10; rho = 1e4
	x in [-5, 5]; t in [0, 0.004]
	exact u = (1 + exp(sqrt(rho/(6*mu))*x - 5*rho*t/6))^-2`

var (
	fisher = pde.MustParse(fisherText)
	family = fisher.MustSet("rho=100:10000")
	// spiral is a system whose uniform state winds into the origin.
	spiral = pde.MustParse(`u_t = u_xx - 4*v; v_t = v_xx + 4*u
		x in [0, pi]; t in [0, 3]
		exact u = exp(-t)*cos(4*t)*sin(x); exact v = exp(-t)*sin(4*t)*sin(x)`)
	plate = pde.MustParse(`u_t = lap(u)/50
		x in [0, 2]; y in [0, 2]; t in [0, 2]
		exact u = exp(-((x - 0.7)^2 + (y - 1.3)^2)/(0.08*(t + 1)))/(t + 1)`)
	nerve = pde.MustParse(`u_t = u_xx + u - u^3/3 - v; v_t = 0.3*(u + 0.1 - 2*v)
		x in [0, 1]; t in [0, 1]; periodic x; u(x,0) = 0; v(x,0) = 0`)
	turing = pde.MustParse(`u_t = u_xx + 0.1 - u + u^2*v; v_t = 40*v_xx + 0.9 - u^2*v
		x in [0, 50]; t in [0, 1]; periodic x; u(x,0) = 1; v(x,0) = 1`)
)

// A shifted is a stand-in for a solver: the exact solution, moved along x by lag*t.
type shifted struct {
	p      *pde.Problem
	lag    float64
	report pde.Report
}

func solved(p *pde.Problem, method string, lag float64) shifted {
	return shifted{p, lag, pde.Report{Method: method, Detail: "a shifted formula", Status: pde.OK, ErrorEstimate: 3.2e-7, Tolerance: 1e-6, Steps: 41, Seconds: 0.08}}
}

func inaccurate(p *pde.Problem, lag float64) shifted {
	s := solved(p, "PINN", lag)
	s.report.Status, s.report.ErrorEstimate, s.report.Message = pde.Inaccurate, 0.031, "the error is about 0.031; allow a longer budget"
	return s
}

func (s shifted) Problem() *pde.Problem { return s.p }
func (s shifted) Report() pde.Report    { return s.report }

func (s shifted) Eval(points pde.Points) [][]float64 {
	moved := pde.Points{}
	for name, column := range points {
		moved[name] = column
	}
	moved["x"] = make([]float64, points.Len())
	for i, x := range points["x"] {
		moved["x"][i] = x + s.lag*points["t"][i]
	}
	return pde.Exact(s.p).Eval(moved)
}

// A trained also has what a network has.
type trained struct{ shifted }

func (s trained) Residual(points pde.Points) [][]float64 {
	values := s.Eval(points)
	for _, u := range values {
		for i, t := range points["t"] {
			u[i] = 1e-3 * u[i] * (1 - u[i]) * math.Cos(3000*t)
		}
	}
	return values
}

func (s trained) LossHistory() (steps, loss []float64) {
	steps = pde.Linspace(0, 60, 61)
	return steps, apply(steps, func(k float64) float64 { return math.Exp(-k/2) + 1e-11 })
}

// An exhibit is a kind of chart.
type exhibit struct {
	name  string
	chart func() *Chart
}

func gallery() []exhibit {
	grid, net := solved(fisher, "FDM", 1e-3), trained{solved(fisher, "PINN", -0.02)}
	h := []float64{1, 0.5, 0.25, 0.125, 0.0625}
	power := func(c, p float64) []float64 {
		return apply(h, func(h float64) float64 { return c * math.Pow(h, p) * (1 + h/3) })
	}
	runs := func(name string, rate float64) Series {
		random, steps := rand.New(rand.NewPCG(1, uint64(rate))), pde.Linspace(0, 50000, 251)
		var all [][]float64
		for range 10 {
			luck := random.NormFloat64()
			all = append(all, apply(steps, func(k float64) float64 {
				return math.Exp(-(rate+luck*1.5)*math.Sqrt(k/50000) + 0.2*random.NormFloat64())
			}))
		}
		return Band(name, steps, all...)
	}
	return []exhibit{
		{"profiles", func() *Chart { return Profiles(grid, net) }},
		{"inaccurate", func() *Chart { return Profiles(inaccurate(fisher, 100)).Title("A front that lags") }},
		{"system", func() *Chart { return Profiles(solved(spiral, "FDM", 0)).Slide("t", 0.3) }},
		{"family", func() *Chart { return Profiles(solved(family, "PINN", 0)) }},
		{"snapshots", func() *Chart { return Snapshots(grid) }},
		{"map", func() *Chart { return Map(grid, net) }},
		{"family-map", func() *Chart { return Map(At(solved(family, "PINN", 0), "t", 0.004)) }},
		{"error", func() *Chart { return Error(grid, net) }},
		{"log-error", func() *Chart { return Error(net).Abs().LogZ().ZRange(1e-12, 1e-3) }},
		{"residual", func() *Chart { return Row(Residual(net), ErrorGrowth(grid, net).Title("Error")) }},
		{"plane", func() *Chart { return Map(solved(plate, "FDM", 0)).Slide("t", 0.5) }},
		{"surface", func() *Chart { return Surface(solved(fisher.MustSet("rho=2000"), "FDM", 0), Named("steeper", net)) }},
		{"sweep", func() *Chart {
			return Sweep("k", []float64{1, 2, 3}, func(k float64) *Chart {
				return XY(Func("sine", 0, 6, func(x float64) float64 { return math.Sin(k*x) / k })).Labels("x", "y")
			})
		}},
		{"learning", func() *Chart { return Learning(runs("standard", 8), runs("wave", 18)).Title("Ten seeds each") }},
		{"convergence", func() *Chart {
			return Convergence(Line("order 2", h, power(1e-2, 2)), Line("order 6", h, power(1e-3, 6)))
		}},
		{"cost", func() *Chart {
			return Cost(Line("FDM", power(1, 2), power(1e-9, -4)), Points("PINN", []float64{0.4}, []float64{2e-6}))
		}},
		{"fronts", func() *Chart { return Row(Fronts(pde.Front{}, grid, net), PhaseError(pde.Front{}, grid, net)) }},
		{"nullclines", func() *Chart { return PhasePlane(nerve).XRange(-2.5, 2.5).YRange(-1.5, 1.5) }},
		{"trajectory", func() *Chart { return PhasePlane(spiral, solved(spiral, "FDM", 0)) }},
		{"reaction", func() *Chart {
			return Row(PhasePlane(fisher), Dispersion(turing, pde.Must(pde.SteadyStates(turing))[0]))
		}},
		{"xy", func() *Chart {
			data := Series{Name: "measured", X: []float64{1, 2, 3, 4}, Y: []float64{1.2, 1.3, 1.8, 1.9}, Style: Rings,
				Low: []float64{1, 1.1, 1.6, 1.6}, High: []float64{1.4, 1.5, 2, 2.2}}
			return XY(data, Func("model", 0, 5, math.Sqrt)).Labels("time (h)", "width (μm)").VLine("dose", 2.5).Title("Plain series")
		}},
		{"heatmap", func() *Chart {
			return Heatmap([]float64{0, 1, 2}, []float64{0, 1}, [][]float64{{1, -0.4, 0.2}, {-0.8, math.NaN(), 0.6}}).
				XTicks([]float64{0, 1, 2}, "D", "r", "K").YTicks([]float64{0, 1}, "a", "b")
		}},
		{"network", func() *Chart {
			return Network(Layer{Label: "inputs", Names: []string{"x", "t", "ρ"}}, Layer{Label: "wave layer", Names: []string{"z"}},
				Layer{Label: "20 tanh", Units: 20}, Layer{Label: "20 tanh", Units: 20}, Layer{Label: "sigmoid", Names: []string{"u"}})
		}},
		{"diagram", func() *Chart {
			return Diagram([]Box{
				{Text: "draw points"}, {Text: "network\nu(x, t; θ)", Column: 1}, {Text: "residual loss", Column: 2, Group: 1},
				{Text: "small?", Column: 3, Group: 2, Round: true}, {Text: "done", Column: 4, Group: 2, Round: true},
			}, Arrow{0, 1, ""}, Arrow{1, 2, ""}, Arrow{2, 3, ""}, Arrow{3, 4, "yes"}, Arrow{3, 1, "no: update θ"}).Title("Training")
		}},
	}
}
