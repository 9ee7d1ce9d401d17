package fit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/chart"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// Table returns the estimates, their errors and correlations, and the notes.
func (r *Result) Table() chart.Table {
	table := chart.Table{Header: []string{"parameter", "estimate", "standard error", "95% from", "to"}, Notes: r.remarks()}
	for a, e := range r.Params {
		row := []any{e.Name, e.Value, e.StdErr, e.Low, e.High}
		if len(r.Params) > 1 {
			table.Header = append(table.Header, "corr. "+e.Name)
			for _, c := range r.Correlation[a] {
				row = append(row, c)
			}
		}
		table.Add(row...)
	}
	return table
}

// String gives the [Result.Table] as text.
func (r *Result) String() string { return r.Table().String() }

// remarks returns the lines that go under the table.
func (r *Result) remarks() []string {
	summary := fmt.Sprintf("%d measurements fitted by %s", len(r.Residuals), r.Solution.Report().Method)
	for _, species := range r.observed() {
		summary += fmt.Sprintf("; RMS residual of %s %.4g", species, r.RMS[species])
	}
	lines := []string{summary}
	if r.Status != pde.OK {
		lines = append(lines, fmt.Sprintf("%s: %s", r.Status, r.Message))
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

// observed returns the species that were fitted.
func (r *Result) observed() (names []string) {
	for _, s := range r.Solution.Problem().Species {
		if _, ok := r.RMS[s.Name]; ok {
			names = append(names, s.Name)
		}
	}
	return names
}

// Page returns the problem, the table, and both charts for each fitted species.
func (r *Result) Page() chart.Page {
	page := chart.Page{Title: "Fit", Items: []chart.Item{chart.Problem(r.Problem), r.Table()}}
	for _, species := range r.observed() {
		page.Add(r.Chart(species), r.ResidualChart(species))
	}
	return page
}

// Show displays the [Result.Page] in a notebook.
func (r *Result) Show() { r.Page().Show() }

// A snapshot is the observations of a species at one time, or in a range of times.
type snapshot struct {
	name             string
	time             float64 // NaN for a range
	x, value, fitted []float64
}

// maxSnapshots is the number of times that colours can tell apart.
const maxSnapshots = 8

// snapshots groups the residuals of a species by time. With more than
// maxSnapshots times, neighbouring ones share a group.
func snapshots(residuals []Residual, species string) []snapshot {
	residuals = slices.DeleteFunc(slices.Clone(residuals), func(r Residual) bool { return r.Species != species })
	var times []float64
	for _, r := range residuals {
		times = append(times, r.T)
	}
	times = slices.Compact(slices.Sorted(slices.Values(times)))
	var groups []snapshot
	for span := range slices.Chunk(times, max(1, (len(times)+maxSnapshots-1)/maxSnapshots)) {
		first, last := span[0], span[len(span)-1]
		s := snapshot{name: fmt.Sprintf("t = %.4g", first), time: first}
		if last != first {
			s.name, s.time = fmt.Sprintf("%s to %.4g", s.name, last), math.NaN()
		}
		for _, r := range residuals {
			if first <= r.T && r.T <= last {
				s.x, s.value, s.fitted = append(s.x, r.X), append(s.value, r.Value), append(s.fitted, r.Fitted)
			}
		}
		groups = append(groups, s)
	}
	return groups
}

// Chart plots the measurements of a species (by default the first fitted) with
// the fitted profiles. In two dimensions, or with too many times to tell apart,
// it plots measured against fitted values.
func (r *Result) Chart(species ...string) *chart.Chart {
	name, p := r.pick(species), r.Solution.Problem()
	groups := snapshots(r.Residuals, name)
	var series []chart.Series
	if len(p.Space) == 2 || slices.ContainsFunc(groups, func(s snapshot) bool { return math.IsNaN(s.time) }) {
		var fitted []float64
		for _, s := range groups {
			series, fitted = append(series, chart.Points(s.name, s.fitted, s.value)), append(fitted, s.fitted...)
		}
		ends := []float64{slices.Min(fitted), slices.Max(fitted)}
		return r.finish(append(series, chart.Line("equal", ends, ends).In(chart.Ink)), "Measured against fitted "+name).Labels("fitted", "measured")
	}
	var start []Residual
	for _, o := range r.Initial {
		start = append(start, Residual{Observation: o})
	}
	xs := pde.Linspace(p.Space[0].Min, p.Space[0].Max, 501)
	initial := snapshots(start, name)
	for n, s := range append(initial, groups...) {
		color := "" // the other times get the colours that they have in the residual chart
		if n < len(initial) {
			color = chart.Ink
		}
		curve := r.Solution.Eval(pde.Mesh(p.Axes(), xs, []float64{s.time}))[p.Index(name)]
		series = append(series, chart.Line(s.name, xs, curve).In(color), chart.Points(s.name, s.x, s.value).In(color))
	}
	return r.finish(series, "Measured (dots) and fitted (lines)").Labels("x", name)
}

// ResidualChart plots measured less fitted values against x. A good model
// leaves no pattern.
func (r *Result) ResidualChart(species ...string) *chart.Chart {
	name := r.pick(species)
	var series []chart.Series
	for _, s := range snapshots(r.Residuals, name) {
		series = append(series, chart.Points(s.name, s.x, floats.SubTo(s.value, s.value, s.fitted)))
	}
	return r.finish(series, "Residuals").Labels("x", "measured less fitted "+name).HLine("", 0)
}

// pick returns the species that a chart is to show. Like a Must, it ends a cell
// if that was not fitted.
func (r *Result) pick(species []string) string {
	observed := r.observed()
	name := pde.PlainName(slices.Concat(species, observed)[0])
	if !slices.Contains(observed, name) || len(species) > 1 {
		display.Fail(pde.InputErrorf("a chart shows one of the fitted species, %v, not %v", observed, species))
	}
	return name
}

func (r *Result) finish(series []chart.Series, title string) *chart.Chart {
	c := chart.XY(series...).Title(title)
	if r.Status != pde.OK {
		c = c.Note(fmt.Sprintf("%s: %s", r.Status, r.Message))
	}
	return c
}
