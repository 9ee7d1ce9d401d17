package study_test

import (
	"fmt"
	"os"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/study"
)

// Second-order stencils gain a factor of four from each halving of the cells.
func Example() {
	heat := pde.MustParse("u_t = u_xx; x in [0, 1]; t in [0, 0.1]; exact u = exp(-pi^2*t)*sin(pi*x)")
	grids := study.Study{Name: "grids"}
	for _, cells := range []int{20, 40, 80} {
		grids.Cases = append(grids.Cases, study.Case{Row: fmt.Sprint(cells, " cells"), Problem: heat, FDM: &fdm.Options{Cells: cells, Order: 2}})
	}
	store := pde.Must(os.MkdirTemp("", "results"))
	defer os.RemoveAll(store)

	results := study.MustCompute(grids, study.Options{Store: store})
	for _, c := range grids.Cases {
		fmt.Printf("%s: %.0e\n", c.Row, results.Of(c).Median())
	}
	// Output:
	// 20 cells: 4e-04
	// 40 cells: 1e-04
	// 80 cells: 3e-05
}

// One bad seed spoils a mean, but not a comparison of ranks. Few seeds decide nothing.
func ExampleBelow() {
	a := []float64{1, 2, 2, 3, 3, 4, 4, 5, 5, 900}
	b := []float64{6, 7, 7, 8, 8, 9, 9, 10, 11, 12}
	fmt.Println(study.Below(a, b))
	fmt.Println(study.Below(a[:3], b[:3]))
	// Output:
	// holds
	// too noisy to tell
}
