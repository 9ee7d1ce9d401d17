package figure

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestNumber(t *testing.T) {
	for want, v := range map[string]float64{"0": 0, "0.25": 0.25, "−1230": -1234.5, "3.14×10⁻⁷": math.Pi * 1e-7, "10⁶": 999999.9, "−∞": math.Inf(-1)} {
		if got := Number(v, 3); got != want {
			t.Errorf("%g is written %s, want %s", v, got, want)
		}
	}
}

func TestTicks(t *testing.T) {
	for want, a := range map[string]Axis{
		"0 0.2 0.4 0.6 0.8 1":                          {Min: 0, Max: 1},
		"−2×10⁻⁶ −10⁻⁶ 0 10⁻⁶ 2×10⁻⁶":                  {Min: -2.5e-6, Max: 2.5e-6},
		"10⁻¹² 10⁻⁹ 10⁻⁶ 10⁻³ 1":                       {Min: 1e-14, Max: 2, Log: true},
		"0.1 0.2 0.5 1":                                {Min: 0.06, Max: 1, Log: true},
		"1.000001 1.000002 1.000003 1.000004 1.000005": {Min: 1.000001, Max: 1.000005},
	} {
		if err := a.fit(Extent{}, 0, 5); err != nil {
			t.Fatal(err)
		}
		var labels []string
		for _, tick := range a.Ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("ticks %s, want %s", got, want)
		}
	}
}

func TestFittedAxesHoldTheirDataAndHaveDistinctTicks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		low := math.Pow(10, 80*random.Float64()-40)
		high := low * (1 + math.Pow(10, 20*random.Float64()-11))
		a := Axis{Log: random.IntN(2) == 0}
		err := a.fit(Extent{Min: low, Max: high, Seen: true}, 0.05*float64(random.IntN(2)), 5)
		distinct := slices.CompactFunc(slices.Clone(a.Ticks), func(a, b Tick) bool { return a.Label == b.Label })
		if err != nil || a.Min > low || a.Max < high || len(distinct) != len(a.Ticks) || len(a.Ticks) < 2 || len(a.Ticks) > 9 {
			t.Fatalf("[%g, %g]: %v, %+v", low, high, err, a)
		}
	}
}

func resolve(t *testing.T, frame Frame) (Panel, Frame) {
	f, err := Figure{Panels: []Panel{{Frames: []Frame{frame}}}}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return f.Panels[0], f.Panels[0].Frames[0]
}

func TestThinningKeepsJumpsSpikesAndGaps(t *testing.T) {
	const n = 1_000_000
	s := Series{X: (&Axis{Max: n - 1}).Spread(n), Y: make([]float64, n)}
	for i := 600_123; i < n; i++ {
		s.Y[i] = 1
	}
	s.Y[200_456], s.Y[800_789] = -3, math.NaN()
	_, frame := resolve(t, Frame{Series: []Series{s}})
	thin := frame.Series[0]
	jump := slices.Index(thin.Y, 1)
	if len(thin.X) > 4*columns || !slices.Contains(thin.Y, -3) || !slices.ContainsFunc(thin.Y, math.IsNaN) ||
		thin.X[jump] != s.X[600_123] || thin.X[jump]-thin.X[jump-1] > n/columns {
		t.Errorf("%d points, with the jump from %g to %g", len(thin.X), thin.X[jump-1], thin.X[jump])
	}
}

func TestALargeFieldKeepsAThinRidge(t *testing.T) {
	const width, height, ridge = 5000, 700, 1234
	field := &Field{X: (&Axis{Max: 1}).Spread(width), Y: (&Axis{Max: 1}).Spread(height), Values: make([]float64, width*height)}
	for j := range height {
		field.Values[j*width+ridge] = 1
	}
	_, frame := resolve(t, Frame{Field: field})
	r := frame.Raster
	for row := range slices.Chunk(r.Levels, r.Width) {
		if at := float64(slices.Index(row, 1)) / float64(r.Width-1); r.Width > maxWidth || math.Abs(at-field.X[ridge]) > 1.0/maxWidth {
			t.Fatalf("the ridge is at %g in a raster %d wide", at, r.Width)
		}
	}
}
