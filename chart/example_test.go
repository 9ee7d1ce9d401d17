package chart_test

import (
	"fmt"

	"github.com/rdlab-go/rdlab/chart"
	"github.com/rdlab-go/rdlab/pde"
)

// Outside a notebook, Show only describes the chart.
func ExampleProfiles() {
	heat := pde.Exact(pde.MustParse(`u_t = u_xx; x in [0, pi]; t in [0, 1]; exact u = exp(-t)*sin(x)`))
	chart.Profiles(heat).Title("Cooling").Show()
	chart.Profiles(chart.At(heat, "x", 1)).Show()
	// Output:
	// Chart. Cooling. u against x
	// Chart. u against t
}

func ExampleRow() {
	h, e := []float64{0.1, 0.05}, []float64{4e-3, 1e-3}
	chart.Row(
		chart.Convergence(chart.Line("order 2", h, e)),
		chart.Cost(chart.Line("order 2", []float64{0.01, 0.04}, e)),
	).Show()
	// Output: Chart. error against step size; error against seconds
}

func ExampleTable() {
	t := chart.Table{Header: []string{"scheme", "cells", "error"}, Digits: 2}
	t.Add("Euler", 40, 4.03e-4)
	t.Add("BDF", 120, 0.0123)
	t.Show()
	fmt.Print(t.Markdown())
	// Output:
	// scheme  cells  error
	// Euler      40   4e-4
	// BDF       120  0.012
	// | scheme | cells | error |
	// | --- | ---: | ---: |
	// | Euler | 40 | 4e-4 |
	// | BDF | 120 | 0.012 |
}
