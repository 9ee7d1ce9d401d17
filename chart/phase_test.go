package chart

import (
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

func TestReactionStopsShortOfAPole(t *testing.T) {
	for reaction, want := range map[string][2]float64{
		"u*(1 - u) - 0.2*u/(0.1 + u)": {-0.07, -0.03},
		"-u/(0.1 + u)":                {-0.08, -0.05},
		"u*(1 - u)*(u - 0.25)":        {-0.151, -0.149}, // the whole margin
	} {
		c := PhasePlane(pde.MustParse("u_t = u_xx + " + reaction + "; x in [0, 1]; t in [0, 1]; periodic x; u(x,0) = 1"))
		if low := c.fig.Panels[0].X.Min; low < want[0] || low > want[1] {
			t.Errorf("%s: the axis starts at %g, want within %g", reaction, low, want)
		}
	}
}

func TestPhasePlaneInARowFollowsTheRange(t *testing.T) {
	row := Row(XY(Line("a", []float64{0, 1}, []float64{0, 1})), PhasePlane(fisher)).XRange(-3, 4)
	if x := row.fig.Panels[1].Frames[0].Series[1].X; x[0] != -3 || x[len(x)-1] != 4 {
		t.Errorf("the reaction is drawn from %g to %g", x[0], x[len(x)-1])
	}
}

func TestMarginalStatesAreDrawnAsNeutral(t *testing.T) {
	marks := steadyMarks([]pde.SteadyState{{Values: []float64{1}, Eigenvalues: []complex128{1e-10}, Kind: "marginal"}})
	if marks[0].Name != "neutral state" {
		t.Errorf("it is drawn as %q", marks[0].Name)
	}
}
