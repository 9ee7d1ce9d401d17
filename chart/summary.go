package chart

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// Summary returns a table of each solution's status, error and time. The RMSE is
// absolute and against the exact solution, as by [pde.RMSE]; the estimate is the
// solver's own, relative to the solution's size. Without a solution it fails as
// [Chart.Show] does.
func Summary(solutions ...pde.Solution) Table {
	views, err := viewsOf(solutions)
	if err != nil {
		display.Fail(err)
	}
	t := Table{Header: []string{"method", "status", "RMSE", "estimated error", "seconds", "steps", "details"}, Digits: 2, Notes: warnings(views)}
	for _, v := range views {
		r := v.Report()
		if r.Status == pde.Unchecked {
			r.ErrorEstimate = math.NaN()
		}
		t.Add(v.name, string(r.Status), pde.RMSE(v.Solution), r.ErrorEstimate, r.Seconds, r.Steps, r.Detail)
	}
	if !slices.ContainsFunc(views, func(v view) bool { return v.Problem().HasExact() }) {
		t.Header = slices.Delete(t.Header, 2, 3)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, 2, 3)
		}
	}
	return t
}
