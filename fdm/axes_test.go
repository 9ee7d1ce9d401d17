package fdm

import (
	"errors"
	"slices"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

func TestCellsForEachAxis(t *testing.T) {
	p := pde.MustParse(`u_t = lap(u)/400; x in [0, 1]; y in [0, 1]; t in [0, 0.1]; periodic x, y
		exact u = exp(-(20^2 + 2^2)*pi^2*t/400)*sin(20*pi*x)*cos(2*pi*y)`)
	for _, order := range []int{6, Spectral} {
		s := solved(t, p, Options{AxisCells: []int{240, 24}, Order: order, Tol: 1e-4})
		if !slices.Equal(s.Cells(), []int{240, 24}) || pde.RMSE(s) > 1e-5 {
			t.Errorf("order %d: %v cells, and an error of %g", order, s.Cells(), pde.RMSE(s))
		}
	}
	for _, cells := range [][]int{{64}, {64, 0}, {64, 1}, {1 << 20, 64}} {
		if _, err := Solve(t.Context(), p, Options{AxisCells: cells}); !errors.Is(err, pde.ErrInput) {
			t.Errorf("%v cells: %v", cells, err)
		}
	}
}
