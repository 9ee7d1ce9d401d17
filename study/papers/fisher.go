package papers

import (
	"fmt"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
	"github.com/rdlab-go/rdlab/study"
)

// The four models of the Fisher paper's Table 1.
const (
	StandardANN  Model = "standard-ANN"
	WaveANN      Model = "wave-ANN"
	StandardPINN Model = "standard-PINN"
	WavePINN     Model = "wave-PINN"
)

// Models lists them in the paper's order.
var Models = []Model{StandardANN, WaveANN, StandardPINN, WavePINN}

// A Model is a network with or without a wave layer, trained on the equation or on labels.
type Model string

// Wave reports whether the model has a wave layer.
func (m Model) Wave() bool { return m == WaveANN || m == WavePINN }

// Physics reports whether the model's loss has the residual of the equation.
func (m Model) Physics() bool { return m == StandardPINN || m == WavePINN }

// Recipe returns the model as the authors' code trains it, with λ = 1.
func (m Model) Recipe(p *pde.Problem) *pinnlib.Recipe {
	r := pinnlib.FisherPaper(p)
	r.Network.Wave = m.Wave()
	if !m.Physics() {
		r.Loss.Labels, r.Loss.Residual, r.Loss.Lambda = r.Loss.Residual, pinnlib.Term{}, 0
	}
	return r
}

// Row returns the model's row in Table 2. An ANN has no λ.
func (m Model) Row(lambda float64) string {
	if !m.Physics() {
		return string(m)
	}
	return fmt.Sprintf("%s, λ = %g", m, lambda)
}

// The values that the Fisher paper's tables run through.
var (
	Rhos      = []float64{1e2, 1e3, 1e4}
	Lambdas   = []float64{0, 0.1, 1, 10}
	RhoRanges = []pinnlib.Range{{Min: 1e2, Max: 1e3}, {Min: 1e3, Max: 1e4}, {Min: 1e2, Max: 1e4}}
)

// RhoColumn returns the column of Tables 2 and 3 for a reaction rate.
func RhoColumn(rho float64) string { return fmt.Sprintf("ρ = %g", rho) }

// RangeColumn returns the column of Table 4 for a range of reaction rates.
func RangeColumn(r pinnlib.Range) string { return fmt.Sprintf("ρ = %g to %g", r.Min, r.Max) }

const fisherText = `u_t = mu*u_xx + rho*u*(1 - u)
mu = 10; rho %s
x in [-5, 5]; t in [0, 0.004]
exact u = (1 + exp(sqrt(rho/(6*mu))*x - 5*rho*t/6))^-2`

// FisherProblem returns the paper's problem for one reaction rate.
func FisherProblem(rho float64) *pde.Problem {
	return pde.MustParse(fmt.Sprintf(fisherText, fmt.Sprintf("= %g", rho)))
}

// FisherFamily returns the paper's problem for a range of reaction rates.
func FisherFamily(r pinnlib.Range) *pde.Problem {
	return pde.MustParse(fmt.Sprintf(fisherText, fmt.Sprintf("in [%g, %g]", r.Min, r.Max)))
}

// Fisher returns the 630 runs of the paper's tables, and the 36 of [FisherEdges].
func Fisher() study.Study {
	return study.Join("fisher", FisherTable2(), FisherTable3(), FisherTable4(), FisherEdges())
}

// FisherTable2 trains each model, and each weighting, for each reaction rate.
func FisherTable2() study.Study {
	s := study.Study{Name: "fisher-table2"}
	for _, m := range Models {
		lambdas := Lambdas
		if !m.Physics() {
			lambdas = []float64{0}
		}
		for _, lambda := range lambdas {
			for _, rho := range Rhos {
				p := FisherProblem(rho)
				r := m.Recipe(p)
				r.Loss.Lambda = lambda
				s.Cases = append(s.Cases, study.Case{Table: "Table 2", Row: m.Row(lambda), Column: RhoColumn(rho),
					Problem: p, PINN: &pinnlib.Options{Recipe: r}, Seeds: 10, Keep: m == WavePINN && lambda == 1 && rho == 1e4})
			}
		}
	}
	return s
}

// A variant is one change to a recipe.
type variant struct {
	name   string
	change func(*pinnlib.Recipe)
}

// Baseline is the row of a recipe that was not changed.
const Baseline = "baseline"

var baseline = variant{Baseline, func(*pinnlib.Recipe) {}}

func layers(depth, width int) variant {
	return variant{fmt.Sprintf("%d × %d", depth, width), func(r *pinnlib.Recipe) {
		r.Network.Hidden = slices.Repeat([]int{width}, depth)
	}}
}

func activation(a pinnlib.Activation) variant {
	return variant{string(a), func(r *pinnlib.Recipe) { r.Network.Activation = a }}
}

// FisherTable3 changes one thing at a time in the wave-PINN with λ = 1.
func FisherTable3() study.Study {
	collocation := func(n int) variant {
		return variant{fmt.Sprint(n, " points"), func(r *pinnlib.Recipe) { r.Loss.Residual.Points = n }}
	}
	s := study.Study{Name: "fisher-table3"}
	for _, v := range []variant{
		baseline, layers(2, 10), layers(2, 30),
		activation(pinnlib.Swish), activation(pinnlib.Sigmoid), activation(pinnlib.Sine),
		collocation(512), collocation(2048),
	} {
		for _, rho := range Rhos {
			p := FisherProblem(rho)
			r := WavePINN.Recipe(p)
			v.change(r)
			s.Cases = append(s.Cases, study.Case{Table: "Table 3", Row: v.name, Column: RhoColumn(rho),
				Problem: p, PINN: &pinnlib.Options{Recipe: r}, Seeds: 10})
		}
	}
	return s
}

// FisherTable4 trains each model with ρ as an input. As in the authors' code,
// the initial and boundary labels cover the whole range of ρ.
func FisherTable4() study.Study { return families("fisher-table4", "Table 4", 10, false) }

// FisherEdges is Table 4 as the paper's text has it: the initial and boundary
// labels too come only from the two ends of the range.
func FisherEdges() study.Study { return families("fisher-edges", edgesTable, 3, true) }

const edgesTable = "Table 4, all labels at the ends"

func families(name, table string, seeds int, edgesAtEnds bool) study.Study {
	s := study.Study{Name: name}
	for _, m := range Models {
		for _, span := range RhoRanges {
			p := FisherFamily(span)
			r := m.Recipe(p)
			r.Loss.Edges.AtEnds = edgesAtEnds
			s.Cases = append(s.Cases, study.Case{Table: table, Row: string(m), Column: RangeColumn(span),
				Problem: p, PINN: &pinnlib.Options{Recipe: r}, Seeds: seeds, Keep: span == RhoRanges[2] && !edgesAtEnds})
		}
	}
	return s
}
