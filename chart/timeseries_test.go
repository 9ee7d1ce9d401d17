package chart

import (
	"math"
	"testing"

	"github.com/rdlab-go/rdlab/pde"
)

func TestTimeSeriesAndProfilesShareOutTheUnknowns(t *testing.T) {
	s := pde.Exact(pde.MustParse("u_t = u_xx; L_t = -L; L(0) = 2; x in [0, L]; t in [0, 1]; exact u = x; exact L = 2*exp(-t)"))
	series := resolved(t, TimeSeries(s))
	if len(series.Panels) != 1 || series.Panels[0].Y.Label != "L" || len(series.Sliders) > 0 {
		t.Fatalf("there are %d panels and %d sliders, want just L against t", len(series.Panels), len(series.Sliders))
	}
	if got := interpolate(series.Panels[0].Frames[0].Series[0], 0.5); math.Abs(got-2*math.Exp(-0.5)) > 1e-3 {
		t.Errorf("L(0.5) is drawn at %v", got)
	}
	profiles := resolved(t, Profiles(At(s, "t", 1)))
	if len(profiles.Panels) != 1 || len(profiles.Warnings) > 0 {
		t.Fatalf("there are %d panels and the warnings %q, want just u", len(profiles.Panels), profiles.Warnings)
	}
	curve, last := profiles.Panels[0].Frames[0].Series[0], 0.0
	for i, y := range curve.Y {
		if !math.IsNaN(y) {
			last = curve.X[i]
		}
	}
	if math.Abs(last-2/math.E) > 1e-3 {
		t.Errorf("the profile ends at %v, want 2/e", last)
	}
	if TimeSeries(Only(s, "u")).err == nil {
		t.Error("a field was drawn as a time series")
	}
}
