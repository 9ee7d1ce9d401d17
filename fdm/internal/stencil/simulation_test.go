package stencil

import (
	"math"
	"testing"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/pde"
)

func TestHistoryStaysInItsMemory(t *testing.T) {
	const (
		memory = 100_000
		slack  = 5000 // The listed time and the end are stored whatever the memory.
	)
	m := modelOf(t, "u_t = u_xx + cos(50*t); x in [0, 1]; t in [0, 20]; periodic x; u(x,0) = 1")
	solve := func(memory int) *run.Result {
		plan := run.Plan{Spacings: grid.Uniform(1, 100), Order: 2, Method: run.Automatic, Tol: 1e-6, Detail: 1e-6, Memory: memory, Times: []float64{7}}
		r, err := New(m, plan).Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	if r := solve(1 << 30); r.Thinned || r.Bytes() < 2*memory {
		t.Errorf("with ample memory: %d bytes, thinned %v", r.Bytes(), r.Thinned)
	}
	r := solve(memory)
	if !r.Thinned || r.Bytes() > memory+slack {
		t.Errorf("%d bytes for %d steps, thinned %v", r.Bytes(), r.Steps, r.Thinned)
	}
	if got, want := r.Values(pde.Points{"x": {0.5}, "t": {7}})[0][0], 1+math.Sin(350)/50; !(math.Abs(got-want) < 1e-4) {
		t.Errorf("at a listed time: got %v, want %v", got, want)
	}
}
