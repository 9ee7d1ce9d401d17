package chart

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
)

// travelling returns a wave that passes so many times, on a line or on a plane.
func travelling(periods float64, plane bool) shifted {
	text := `u_t = -n*u_x; n = 1; x in [0, 1]; t in [0, 1]; periodic x; exact u = sin(2*pi*(x - n*t))`
	if plane {
		text += "; y in [0, 1]; periodic y"
	}
	return solved(pde.MustParse(text).MustWith("n", periods), "FDM", 0)
}

// A recorded says that its states were computed at certain times.
type recorded struct {
	shifted
	times []float64
}

func (r recorded) Times() []float64 { return r.times }

func frameTimes(t *testing.T, c *Chart) []float64 {
	t.Helper()
	sliders := resolved(t, c).Sliders
	return sliders[len(sliders)-1].Values
}

func TestFramesFollowTheMotion(t *testing.T) {
	// At 19, 20 and 40 periods, even frames would run backwards or stand still.
	for _, periods := range []float64{0.5, 7, 19, 20, 38} {
		for name, c := range map[string]*Chart{"map": Map(travelling(periods, true)), "profiles": Profiles(travelling(periods, false))} {
			f := resolved(t, c)
			perPeriod := float64(len(f.Sliders[0].Values)-1) / periods
			if perPeriod < 4 || periods > 5 && perPeriod > 9 || f.Warnings != nil {
				t.Errorf("%s of %g periods: %g frames a period, and the warnings %q", name, periods, perPeriod, f.Warnings)
			}
			if size := len(pde.Must(c.pack(f)).Data); size > 1.5e6 {
				t.Errorf("%s of %g periods: %d bytes", name, periods, size)
			}
		}
	}
	steady := solved(pde.MustParse(`u_t = u_xx; x in [0, 1]; t in [0, 1]; periodic x; exact u = 300`), "FDM", 0)
	for name, c := range map[string]*Chart{"front": Profiles(solved(fisher, "FDM", 0)), "steady": Profiles(steady), "errors": ErrorProfiles(solved(fisher, "FDM", 1e-9))} {
		if n := len(frameTimes(t, c)); n != 41 {
			t.Errorf("%s: %d frames", name, n)
		}
	}
}

// This spiral turns in about 5.4, so 21 frames to t = 100 would show it creeping backwards.
func TestALongSpiralTurnsForwards(t *testing.T) {
	const period = 5.4
	s := fdm.MustSolve(pde.MustParse(`
		u_t = lap(u) + 25*u*(1 - u)*(u - (v + 0.02)/0.75); v_t = u - v
		x in [0, 16]; y in [0, 16]; t in [0, 100]; cells 64
		u(x,y,0) = (1 + tanh(y - 8))/2; v(x,y,0) = 0.19*(1 - tanh(x - 8))
		u_x(0,y,t) = u_x(16,y,t) = 0; u_y(x,0,t) = u_y(x,16,t) = 0`))
	f := resolved(t, Map(Only(s, "u")))
	times := f.Sliders[0].Values
	var gaps []float64
	var u figure.Extent
	for j := 1; j < len(times); j++ {
		gaps = append(gaps, times[j]-times[j-1])
		u.Add(f.Panels[0].Frames[j].Field.Values...)
	}
	if slices.Max(gaps) > period/2 || u.Min < -0.01 || u.Max > 1.01 {
		t.Errorf("frames are up to %g apart, and u runs from %g to %g", slices.Max(gaps), u.Min, u.Max)
	}
}

func TestTooFastAMotionIsNamed(t *testing.T) {
	for _, periods := range []float64{160, 320, 641, 5000} {
		wave := travelling(periods, false)
		if w := resolved(t, Profiles(wave)).Warnings; len(w) != 1 || !strings.Contains(w[0], "321 frames are too few") {
			t.Errorf("%g periods: the warnings are %q", periods, w)
		}
		if w := resolved(t, Profiles(Within(wave, "t", 0, 10/periods))).Warnings; w != nil {
			t.Errorf("%g periods, narrowed: the warnings are %q", periods, w)
		}
	}
}

func TestFramesAreComputedStates(t *testing.T) {
	uneven := func(n int) []float64 {
		return apply(pde.Linspace(0, 1, n+1), func(s float64) float64 { return s + 0.02*math.Sin(2*math.Pi*s) })
	}
	for _, n := range []int{16, 37, 500} {
		s := recorded{travelling(1, true), uneven(n)}
		times := frameTimes(t, Map(Named("wrapped", s)))
		if len(times) < 16 || slices.ContainsFunc(times[:len(times)-1], func(time float64) bool { return !slices.Contains(s.times, time) }) {
			t.Errorf("with %d stored states the frames are at %g", n, times)
		}
	}
	sparse := recorded{travelling(1, false), uneven(5)}
	if times := frameTimes(t, Profiles(sparse)); !slices.Equal(times, pde.Linspace(0, 1, 41)) {
		t.Errorf("with few stored states the frames are at %g", times)
	}
	f := resolved(t, Profiles(recorded{travelling(1, false), uneven(500)}).Slide("t", 0.3))
	if got := f.Sliders[0].Values[f.Start()]; got != 0.3 {
		t.Errorf("the slider starts at %g", got)
	}
}

func TestAnimationsShareTheirTimes(t *testing.T) {
	slow, fast := recorded{travelling(1, false), pde.Linspace(0, 1, 334)}, travelling(19, false)
	own := Sweep("t", pde.Linspace(0, 1, 41), func(float64) *Chart { return XY() })
	for name, test := range map[string]struct {
		chart  *Chart
		frames int
		warned bool
	}{
		"row":       {Row(Profiles(slow).Abs().Title("slow").Slide("t", 0.123), Profiles(fast)), 82, false},
		"nested":    {Column(Row(Profiles(slow).Abs().Title("slow"), Profiles(slow)), Profiles(fast)), 81, false},
		"own times": {Row(Profiles(slow).Abs().Title("slow"), Profiles(fast), own), 41, true},
	} {
		f := resolved(t, test.chart)
		times := f.Sliders[0].Values
		if len(times) != test.frames || (f.Warnings != nil) != test.warned || f.Panels[0].Title != "slow" {
			t.Errorf("%s: %d frames, the warnings %q and the title %q", name, len(times), f.Warnings, f.Panels[0].Title)
		}
		for j, time := range times {
			if got, want := interpolate(f.Panels[0].Frames[j].Series[0], 0), math.Abs(pde.At(slow, 0, time)); math.Abs(got-want) > 1e-9 {
				t.Fatalf("%s: at t = %g the curve starts at %g, not %g", name, time, got, want)
			}
		}
	}
	sweep := func(n int) *figure.Figure {
		return resolved(t, Sweep("periods", pde.Linspace(1, 19, n), func(periods float64) *Chart { return Profiles(travelling(periods, false)) }))
	}
	if f := sweep(3); f.FrameCount() != 3*81 || f.Warnings != nil {
		t.Errorf("a short sweep has %d frames, and the warnings %q", f.FrameCount(), f.Warnings)
	}
	if f := sweep(30); f.FrameCount() != 30*41 || f.Warnings == nil {
		t.Errorf("a long sweep has %d frames, and the warnings %q", f.FrameCount(), f.Warnings)
	}
}
