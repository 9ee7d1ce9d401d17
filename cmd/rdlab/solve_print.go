package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"strings"

	"github.com/rdlab-go/rdlab/pde"
)

// A reading is the values at a point of --at, with their errors.
type reading struct{ coordinates, values, errors []float64 }

func (s *solveFlags) readings(solution pde.Solution) []reading {
	points := s.request.at
	if points.Len() == 0 {
		return nil
	}
	readings := make([]reading, points.Len())
	values, errs := solution.Eval(points), pde.ValueErrors(solution, points)
	for i := range readings {
		r := &readings[i]
		for _, a := range s.problem.Axes() {
			r.coordinates = append(r.coordinates, points[a.Name][i])
		}
		for k := range values {
			r.values, r.errors = append(r.values, values[k][i]), append(r.errors, errs[k][i])
		}
	}
	return readings
}

// formatValue writes only the digits of v that its error leaves, then the error.
// With an unknown error it writes nine digits, and says so if the result was checked.
func formatValue(v, err float64, status pde.Status) string {
	switch {
	case math.IsNaN(v):
		return "none"
	case math.IsNaN(err) && status == pde.Unchecked:
		return fmt.Sprintf("%.9g", v)
	case math.IsNaN(err):
		return fmt.Sprintf("%.2g (error unknown)", v)
	case err == 0:
		return fmt.Sprint(v)
	}
	// The last digit shown is worth at least the error.
	place := math.Ceil(math.Log10(err))
	rounded := math.Round(v/math.Pow(10, place)) * math.Pow(10, place)
	if rounded == 0 {
		return fmt.Sprintf("0 ± %.1g", err+math.Abs(v))
	}
	digits := int(math.Floor(math.Log10(math.Abs(rounded))+1e-12)-place) + 1
	return fmt.Sprintf("%s ± %.1g", strings.NewReplacer(".e", "e", ". ", "", " ", "").Replace(fmt.Sprintf("%#.*g ", digits, rounded)), err)
}

func (s *solveFlags) print(w io.Writer, solution pde.Solution) {
	r := solution.Report()
	line := func(label, format string, args ...any) {
		fmt.Fprintf(w, "%-8s%s\n", label, fmt.Sprintf(format, args...))
	}
	line("method", "%s: %s", r.Method, r.Detail)
	line("status", "%s", r.Status)
	if r.Status != pde.Unchecked {
		line("error", "about %.2g, for a tolerance of %g", r.ErrorEstimate, r.Tolerance)
	}
	if s.problem.HasExact() {
		line("rmse", "%.3g", pde.RMSE(solution))
	}
	line("work", "%d steps, %.3g s", r.Steps, r.Seconds)
	if r.Warning != "" {
		line("warning", "%s", r.Warning)
	}
	for _, note := range r.Notes {
		line("note", "%s", note)
	}
	for _, reading := range s.readings(solution) {
		var place, values []string
		for k, a := range s.problem.Axes() {
			place = append(place, fmt.Sprintf("%s=%.15g", a.Name, reading.coordinates[k]))
		}
		for k, name := range s.problem.Outputs() {
			values = append(values, name+"="+formatValue(reading.values[k], reading.errors[k], r.Status))
		}
		line("at", "%s: %s", strings.Join(place, ","), strings.Join(values, ", "))
	}
}

func (s *solveFlags) printJSON(w io.Writer, solution pde.Solution) error {
	r := solution.Report()
	values, errs := []map[string]any{}, []map[string]any{}
	for _, reading := range s.readings(solution) {
		value, err := map[string]any{}, map[string]any{}
		for k, a := range s.problem.Axes() {
			value[a.Name] = reading.coordinates[k]
		}
		for k, name := range s.problem.Outputs() {
			value[name], err[name] = jsonNumber(reading.values[k]), jsonNumber(reading.errors[k])
		}
		values, errs = append(values, value), append(errs, err)
	}
	object := map[string]any{
		"status": r.Status, "error_estimate": nil, "steps": r.Steps, "solve_seconds": r.Seconds, "backend": r.Backend, "values": values, "value_errors": errs,
		"method": s.method, "detail": r.Detail, "precision": r.Precision, "notes": append([]string{}, r.Notes...),
	}
	if r.Status != pde.Unchecked {
		object["error_estimate"], object["tolerance"] = jsonNumber(r.ErrorEstimate), r.Tolerance
	}
	if r.Warning != "" {
		object["warning"], object["notes"] = r.Warning, append([]string{r.Warning}, r.Notes...)
	}
	if r.Message != "" {
		object["message"] = r.Message
	}
	if s.problem.HasExact() {
		object["rmse"] = jsonNumber(pde.RMSE(solution))
	}
	if extra := methods[s.method].extra; extra != nil {
		maps.Copy(object, extra(solution))
	}
	return json.NewEncoder(w).Encode(object)
}

// jsonNumber returns nil for NaN and infinity, which JSON lacks.
func jsonNumber(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}
