package pinnfit

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/fit"
	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
)

func TestScratchAssayAgreesWithLeastSquares(t *testing.T) {
	p := pde.Must(pde.ParseFile(testenv.Shared(t, "problems", "scratch-assay.pde")))
	data := fit.MustRead(testenv.Shared(t, "data", "scratch-assay", "CellDensity_20.csv"), p, "u=AvgDens")
	r, err := fit.Fit(t.Context(), p, data, fit.Options{Params: []string{"D", "r"}, Estimator: Estimator(pinnlib.Options{})})
	if err != nil {
		t.Fatal(err)
	}
	// These errors take the initial state as exact, so they are the stricter ones.
	for name, want := range map[string]struct{ value, stderr float64 }{"D": {1040.2, 77}, "r": {0.06405, 0.00197}} {
		if got := r.Param(name).Value; !(math.Abs(got-want.value) <= 2*want.stderr) {
			t.Errorf("%s = %g, want %g within twice %g", name, got, want.value, want.stderr)
		}
	}
}

// A small network meets this equation most easily at a lower speed, which must not pull the estimate.
func TestPlumeKeepsItsSpeed(t *testing.T) {
	p := pde.Must(pde.ParseFile(testenv.Shared(t, "data", "lab", "plume.pde")))
	data := fit.MustRead(testenv.Shared(t, "data", "lab", "plume.csv"), p)
	r, err := fit.Fit(t.Context(), p, data, fit.Options{Params: []string{"Sx"}, Budget: time.Hour, Estimator: Estimator(pinnlib.Options{Hidden: []int{12, 12, 12}})})
	if r == nil {
		t.Fatal(err)
	}
	if e := r.Param("Sx"); !(math.Abs(e.Value-2) < 0.06 && e.Low < 2 && 2 < e.High) {
		t.Errorf("got %+v", e)
	}
}

// Only v is measured, and the network infers u along with both rates.
func Example() {
	truth := pde.MustParse(`
		u_t = u_xx - a*u; v_t = a*u - b*v; a = 0.7; b = 0.4
		x in [0, 10]; t in [0, 4]; periodic x
		u(x,0) = 1 + cos(pi*x/5); v(x,0) = 0`)
	data := pde.Must(fit.Simulate(fdm.MustSolve(truth), 0.005, 1, pde.Linspace(0, 9.5, 20), pde.Linspace(0, 4, 9)))
	data.Observations = data.Observations[len(data.Observations)/2:]

	r := MustFit(truth.MustSet("a=1.5", "b=1"), data, "a", "b")
	fmt.Printf("%s: a = %.1f, b = %.1f\n", r.Status, r.Param("a").Value, r.Param("b").Value)
	// Output: ok: a = 0.7, b = 0.4
}
