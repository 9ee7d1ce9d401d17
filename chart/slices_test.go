package chart

import (
	"math"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

func TestABoxIsMappedInSlices(t *testing.T) {
	box := pde.Exact(pde.MustParse("u_t = 0; x, y, h in [0, 1]; t in [0, 1]; exact u(x,y,h,t) = h"))
	for _, slider := range resolved(t, Map(box)).Sliders {
		if want := map[string]float64{"h": 0.5, "t": 1}[slider.Name]; slider.Values[slider.Start] != want {
			t.Errorf("the slider for %s starts at %v, want %v", slider.Name, slider.Values[slider.Start], want)
		}
	}
	panel := resolved(t, Map(At(box, "x", 0.3))).Panels[0]
	if values := panel.Frames[0].Field.Values; panel.Y.Label != "h" || math.Abs(values[0]-values[len(values)-1]) != 1 {
		t.Errorf("the slice at one x is over %s and %s, with values from %v to %v", panel.X.Label, panel.Y.Label, values[0], values[len(values)-1])
	}
}
