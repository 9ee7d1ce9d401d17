package pde

import (
	"fmt"
	"math"
	"strings"
)

// A Branch is a steady state that has been followed through a range of a parameter.
type Branch struct {
	// Problem is that of the steady states. If it [Problem.HasRates], the points have a stability.
	Problem   *Problem
	Parameter string
	Points    []BranchPoint // in order along the curve; each event is among them
	Events    []Event       // likewise
	// Offshoots are the branches that leave this one at its branch points, if they were asked for.
	Offshoots []*Branch
	// Report is OK if the branch was followed to its end, and every event located to
	// the tolerance. ErrorEstimate is the largest relative error of an event's value.
	Report Report
}

// A BranchPoint is one steady state on a [Branch].
type BranchPoint struct {
	Value    float64   // of the parameter
	Min, Max []float64 // of each species, over the nodes of the grid
	// Unstable is the number of modes that grow, with the problem's own boundary
	// conditions. It is 0 for a stable state, and in a problem with no time derivative.
	Unstable int
	Solution Solution // nil if the problem has no space
}

// Peak returns the value of a species that is furthest from zero, which diagrams plot.
func (p BranchPoint) Peak(species int) float64 {
	const tie = 1.01 // Within this ratio the maximum wins, so that an odd profile does not flicker.
	if -p.Min[species] > tie*p.Max[species] {
		return p.Min[species]
	}
	return p.Max[species]
}

// An Event is a bifurcation on a [Branch].
type Event struct {
	Kind      EventKind
	Value     float64 // of the parameter
	Error     float64 // of Value; NaN if it is not known
	Frequency float64 // at a Hopf point, the angular frequency of the oscillation that is born
	Point     int     // its place in Points
}

// An EventKind says what happens at an [Event].
type EventKind string

// The kinds of event.
const (
	Fold     EventKind = "fold"   // the branch turns back
	Crossing EventKind = "branch" // another branch of steady states meets it
	Hopf     EventKind = "hopf"   // a pair of oscillating modes starts or stops growing
)

// Name returns the kind in words.
func (k EventKind) Name() string {
	return map[EventKind]string{Fold: "fold", Crossing: "branch point", Hopf: "Hopf point"}[k]
}

// String lists the events, each with the digits that hold.
func (b *Branch) String() string {
	text := fmt.Sprintf("%d steady states from %s = %.6g to %.6g (%s): %s", len(b.Points), b.Parameter, b.Points[0].Value, b.Points[len(b.Points)-1].Value, b.Report.Detail, b.Report.Status)
	for _, e := range b.Events {
		digits := 3
		if e.Error > 0 {
			digits = int(max(math.Log10(math.Abs(e.Value)/e.Error), 1))
		}
		text += fmt.Sprintf("\n%s at %s = %.*g", e.Kind.Name(), b.Parameter, digits, e.Value)
		if e.Kind == Hopf {
			text += fmt.Sprintf(", with a period of %.4g", 2*math.Pi/e.Frequency)
		}
	}
	for _, note := range b.Report.Notes {
		text += "\n" + note
	}
	for _, o := range b.Offshoots {
		text += "\noffshoot: " + strings.ReplaceAll(o.String(), "\n", "\n  ")
	}
	return text
}
