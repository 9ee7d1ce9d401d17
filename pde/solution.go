package pde

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
	"github.com/rdlab-go/rdlab/internal/vector"
)

// A Solution is a problem's answer, as a function that can be evaluated
// anywhere in the domain. It is safe for concurrent use.
type Solution interface {
	// Problem returns what was solved.
	Problem() *Problem
	// Eval returns the values at the points, one slice for each of [Problem.Outputs].
	Eval(Points) [][]float64
	// Report says how the solution was made and how far to trust it.
	Report() Report
}

// An ErrorEstimator is a Solution that knows the error of each of its values.
type ErrorEstimator interface {
	// EvalErrors returns the absolute errors of the values that Eval does. The
	// true error is at most three times as large. NaN stands for unknown.
	EvalErrors(Points) [][]float64
}

// ValueErrors returns the absolute error of each value of s.Eval(points), to
// within a factor of three. It is NaN where the error is not known.
func ValueErrors(s Solution, points Points) [][]float64 {
	if e, ok := s.(ErrorEstimator); ok {
		return e.EvalErrors(points)
	}
	errs := make([][]float64, len(s.Problem().Outputs()))
	for i := range errs {
		errs[i] = slices.Repeat([]float64{math.NaN()}, points.Len())
	}
	return errs
}

// Points holds one column of coordinates for each of a problem's Axes, by
// name. The columns have equal lengths.
type Points map[string][]float64

// Len returns the number of points.
func (p Points) Len() (n int) {
	if times, ok := p[expr.T.Name]; ok {
		return len(times)
	}
	for _, column := range p {
		n = max(n, len(column))
	}
	return n
}

// Pick returns a copy of the points with the given indices. It leaves out
// columns of another length, which belong to no point.
func (p Points) Pick(indices []int) Points {
	picked := Points{}
	for name, column := range p {
		if len(column) == p.Len() {
			picked[name] = vector.Gather(column, indices)
		}
	}
	return picked
}

// Column returns the values of s, as [Expr.Eval] wants them.
func (p Points) Column(s expr.Symbol) []float64 { return p[s.Name] }

// A Status says how far to trust a Solution.
type Status string

// The statuses.
const (
	OK         Status = "ok"         // the error estimate is within the tolerance
	Inaccurate Status = "inaccurate" // it is not, within the budget
	Unchecked  Status = "unchecked"  // a fixed grid or a recipe, and no tolerance
)

// A Report describes a solve.
type Report struct {
	Method string // a short label for legends: "FDM", "PINN", "exact"
	Detail string // the grid and stepper, or the network and optimiser
	Status Status
	// ErrorEstimate is the RMS error on a uniform space-time grid, for the worst
	// species, relative to the smaller of its largest magnitude and its range. It
	// is 0 when the status is Unchecked.
	ErrorEstimate float64
	Tolerance     float64
	Message       string   // for an Inaccurate result, what to change
	Warning       string   // for an Unchecked result, why it plainly cannot be right
	Notes         []string // what the solver tried and noticed
	Steps         int      // time steps or optimiser steps
	Seconds       float64  // stepping or training alone
	Backend       string   // "go", "xla:cpu", ...
	Precision     string   // "float64" or "float32"
}

// Err returns an error that matches ErrInaccurate if that is the status, or else nil.
func (r Report) Err() error {
	if r.Status != Inaccurate {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrInaccurate, r.Message)
}

// Errors are classified with errors.Is against these.
var (
	// ErrInput marks a fault in the problem, the options or the data.
	ErrInput = syntax.ErrInput
	// ErrInaccurate comes with the best Solution that the budget allowed.
	ErrInaccurate = errors.New("inaccurate")
)
