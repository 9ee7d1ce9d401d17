package chart

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// PhasePlane draws the reactions of a problem with two species: their nullclines,
// their direction, and the uniform steady states. Each solution adds its path at
// the middle of the domain, or where [At] says. XRange and YRange choose the part
// of the plane. For one species the chart is of the reaction against the species.
func PhasePlane(p *pde.Problem, solutions ...pde.Solution) *Chart {
	if len(p.Species) > 2 {
		return failure("a phase plane needs one or two species, not %d", len(p.Species))
	}
	reactions, err := pde.Reactions(p)
	if err != nil {
		return &Chart{err: err}
	}
	// States that cannot be listed, such as a whole line of them, are not marked.
	states, _ := pde.SteadyStates(p)
	marks := steadyMarks(states)
	c := &Chart{}
	if len(p.Species) == 2 && len(solutions) > 0 {
		paths, err := trajectories(p, solutions)
		if err != nil {
			return &Chart{err: err}
		}
		c, marks = c.Status(solutions...), append(paths, marks...)
	}
	var u, v figure.Extent
	for _, s := range marks {
		u.Add(s.X...)
		v.Add(s.Y...)
	}
	panel := figure.Panel{X: around(p.Species[0].Name, u), Y: figure.Axis{Label: "reaction of " + p.Species[0].Name}}
	retrace := func(panel *figure.Panel) {
		x := panel.X.Spread(301)
		y := reactions[0].Eval(len(x), func(expr.Symbol) []float64 { return x })
		zero := guide("", []float64{math.Inf(-1), math.Inf(1)}, []float64{0, 0})
		panel.Frames = []figure.Frame{{Series: append([]figure.Series{zero, {X: x, Y: y}}, marks...)}}
	}
	if len(p.Species) == 1 {
		panel.X.Min = shortOfPole(reactions[0], panel.X, min(0, u.Min))
	} else {
		panel.Y = around(p.Species[1].Name, v)
		c.fig.Width, c.fig.Height = 560, 420
		retrace = func(panel *figure.Panel) {
			axes := []pde.Axis{{Name: p.Species[0].Name, Min: panel.X.Min, Max: panel.X.Max}, {Name: p.Species[1].Name, Min: panel.Y.Min, Max: panel.Y.Max}}
			series := []figure.Series{directions(reactions, axes)}
			curves, _ := pde.Nullclines(p, axes[0], axes[1]) // a bad range is reported when the chart is drawn
			for _, curve := range curves {
				series = append(series, figure.Series{Name: curve.Species + " nullcline", X: curve.X, Y: curve.Y, Guide: true})
			}
			panel.Frames = []figure.Frame{{Series: append(series, marks...)}}
		}
	}
	retrace(&panel)
	c.fig.Panels, c.retrace = []figure.Panel{panel}, map[int]func(*figure.Panel){0: retrace}
	return c
}

// around returns an axis that holds the values and the origin, with room to spare.
func around(label string, values figure.Extent) figure.Axis {
	single := values.Min == values.Max
	values.Add(0)
	size := values.Max - values.Min
	switch {
	case size < 1e-9:
		return figure.Axis{Label: label, Min: -1, Max: 1}
	case single:
		values.Add(2*values.Min, 2*values.Max)
	}
	return figure.Axis{Label: label, Min: values.Min - 0.15*size, Max: values.Max + 0.15*size}
}

// shortOfPole returns how far below low an axis can reach before the reaction
// dwarfs its values above low. Saturating terms such as u/(k + u) have a pole just below 0.
func shortOfPole(reaction expr.Expr, axis figure.Axis, low float64) float64 {
	at := func(u []float64) []float64 { return reaction.Eval(len(u), func(expr.Symbol) []float64 { return u }) }
	var usual figure.Extent
	usual.Add(at(pde.Linspace(low, axis.Max, 301))...)
	margin := pde.Linspace(low, axis.Min, 301)
	if i := slices.IndexFunc(at(margin), func(f float64) bool { return math.Abs(f) > 3*max(-usual.Min, usual.Max) }); i > 0 {
		return margin[i-1]
	}
	return axis.Min
}

func steadyMarks(states []pde.SteadyState) []figure.Series {
	stable := figure.Series{Name: "stable state", Dash: figure.NoLine, Marker: figure.Disc, Color: figure.Ink}
	unstable := figure.Series{Name: "unstable state", Dash: figure.NoLine, Marker: figure.Ring, Color: figure.Ink}
	neutral := figure.Series{Name: "neutral state", Dash: figure.NoLine, Marker: figure.Disc, Color: figure.Grey}
	for _, state := range states {
		s, point := &unstable, slices.Concat(state.Values, []float64{0})
		if state.Stable {
			s = &stable
		} else if state.Kind == "marginal" {
			s = &neutral
		}
		s.X, s.Y = append(s.X, point[0]), append(s.Y, point[1])
	}
	return slices.DeleteFunc([]figure.Series{stable, unstable, neutral}, func(s figure.Series) bool { return s.X == nil })
}

// trajectories returns the path of each solution at one place.
func trajectories(p *pde.Problem, solutions []pde.Solution) ([]figure.Series, error) {
	views, err := viewsOf(solutions)
	var paths []figure.Series
	for _, v := range views {
		s := newScene([]pde.Solution{Only(v, p.Species[0].Name, p.Species[1].Name)})
		if s.err != nil {
			return nil, s.err
		}
		axes, name := slices.Concat(s.free, s.fixed), v.name
		values := make([][]float64, len(axes))
		for k, a := range axes {
			if a.Name == expr.T.Name {
				values[k] = spread(a, 2001)
				continue
			}
			values[k] = []float64{(a.Min + a.Max) / 2}
			name += ", " + a.Name + " = " + figure.Number(values[k][0], 4)
		}
		path := s.sources[0].eval(pde.Mesh(axes, values...))
		paths = append(paths, figure.Series{Name: name, X: path[0], Y: path[1], Width: 1.6})
	}
	return paths, err
}

// directions returns arrows of one length along the reactions, as one broken line.
func directions(reactions []expr.Expr, axes []pde.Axis) figure.Series {
	const n, length, aspect = 15, 0.017, 0.75 // half an arrow, as a fraction of the width
	centres := func(a pde.Axis) []float64 { return pde.Linspace(a.Min+a.Length()/n/2, a.Max-a.Length()/n/2, n) }
	mesh := pde.Mesh(axes, centres(axes[0]), centres(axes[1]))
	du, dv := reactions[0].Eval(n*n, mesh.Column), reactions[1].Eval(n*n, mesh.Column)
	arrows := figure.Series{Color: figure.Grey, Width: 0.7, Guide: true}
	for i := range du {
		along := complex(du[i]/axes[0].Length(), aspect*dv[i]/axes[1].Length())
		along *= complex(length/cmp.Or(cmplx.Abs(along), 1), 0)
		gap := complex(math.NaN(), math.NaN())
		for _, z := range []complex128{-1, 1, gap, 0.4 + 0.32i, 1, 0.4 - 0.32i, gap} {
			z *= along
			arrows.X = append(arrows.X, mesh[axes[0].Name][i]+real(z)*axes[0].Length())
			arrows.Y = append(arrows.Y, mesh[axes[1].Name][i]+imag(z)*axes[1].Length()/aspect)
		}
	}
	return arrows
}

// Dispersion plots the growth rate of small waves about a uniform steady state
// against their wavenumber, and marks the fastest if the state is Turing unstable.
func Dispersion(p *pde.Problem, state pde.SteadyState) *Chart {
	relation, err := pde.Dispersion(p, state)
	if err != nil {
		return &Chart{err: err}
	}
	k, growth := relation.Curve(301)
	c := XY(Line("", k, growth).In(figure.Cycle[0])).Labels("wavenumber k", "growth rate").HLine("", 0)
	if band, ok := relation.Turing(); ok && figure.Finite(band.Fastest) {
		name := "fastest wave, of length " + figure.Number(band.Wavelength(), 3)
		c = c.Add(Points(name, []float64{band.Fastest}, []float64{band.Growth}).In(figure.Cycle[1]))
	}
	return c
}
