package figure

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// An Axis maps values to positions.
type Axis struct {
	Label     string
	Log       bool
	Min, Max  float64 // both 0: fit the data
	Symmetric bool    // a fitted range is centred on 0
	Holds     Extent  `json:"-"` // a fitted range holds this too, so that panels can share one
	Ticks     []Tick  // nil: round values
}

// A Tick is a labelled value.
type Tick struct {
	Value float64
	Label string
}

// Shows reports whether v has a position on the axis.
func (a *Axis) Shows(v float64) bool { return Finite(v) && (!a.Log || v > 0) }

func (a *Axis) scale(v float64) float64 {
	if a.Log {
		return math.Log10(v)
	}
	return v
}

func (a *Axis) unscale(s float64) float64 {
	if a.Log {
		return math.Pow(10, s)
	}
	return s
}

// Fraction returns the position of v, from 0 at Min to 1 at Max.
func (a *Axis) Fraction(v float64) float64 {
	low := a.scale(a.Min)
	return (a.scale(v) - low) / (a.scale(a.Max) - low)
}

// Value is the inverse of Fraction.
func (a *Axis) Value(fraction float64) float64 {
	switch fraction {
	case 0:
		return a.Min
	case 1:
		return a.Max
	}
	low := a.scale(a.Min)
	return a.unscale(low + fraction*(a.scale(a.Max)-low))
}

// Spread returns n ≥ 2 evenly placed values from Min to Max.
func (a *Axis) Spread(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = a.Value(float64(i) / float64(n-1))
	}
	return values
}

// An Extent is the range of the finite values seen so far.
type Extent struct {
	Min, Max float64
	Seen     bool
	log      bool // ignore values that are not positive
	dropped  bool // some were ignored
}

// Add widens the extent to hold the values.
func (e *Extent) Add(values ...float64) {
	for _, v := range values {
		switch {
		case !Finite(v):
		case e.log && v <= 0:
			e.dropped = true
		case !e.Seen:
			e.Min, e.Max, e.Seen = v, v, true
		case v < e.Min:
			e.Min = v
		case v > e.Max:
			e.Max = v
		}
	}
}

// snap widens the range to round values that it all but reaches, such as the 0
// and 1 of a front, so that they get their ticks.
func (e *Extent) snap() {
	if length := e.Max - e.Min; !e.log && length > 1e-290 {
		step := roundStep(length / 5)
		if low := step * math.Floor(e.Min/step); e.Min-low < length/200 {
			e.Min = min(low, e.Min)
		}
		if high := step * math.Ceil(e.Max/step); high-e.Max < length/200 {
			e.Max = max(high, e.Max)
		}
	}
}

// fit sets the range to the data's, widened on each side by the fraction pad,
// and places about n ticks.
func (a *Axis) fit(data Extent, pad float64, n int) error {
	if a.Min == 0 && a.Max == 0 {
		low, high := 0.0, 1.0
		if data.Seen {
			low, high = a.scale(data.Min), a.scale(data.Max)
		}
		if a.Symmetric && !a.Log {
			high = max(-low, high)
			low = -high
		}
		room := pad * (high - low)
		if size := max(-low, high); size < 1e-290 || a.Log && high-low < 1e-9 {
			room = 1
		} else if high-low < 1e-12*size {
			room = size / 10
		}
		a.Min, a.Max = data.Min, data.Max // exactly, so that ticks at the ends survive
		if room > 0 || a.Symmetric || !data.Seen {
			a.Min, a.Max = max(a.unscale(low-room), -1e300), min(a.unscale(high+room), 1e300)
		}
		if a.Log {
			a.Min = max(a.Min, math.SmallestNonzeroFloat64)
		}
	}
	if !a.Shows(a.Min) || !a.Shows(a.Max) || a.Min >= a.Max {
		return fmt.Errorf("the axis %q cannot run from %g to %g: a range must be finite and increase, and be positive on a log axis", a.Label, a.Min, a.Max)
	}
	if a.Ticks == nil {
		a.Ticks = a.roundTicks(n)
	}
	a.Ticks = slices.DeleteFunc(slices.Clone(a.Ticks), func(t Tick) bool {
		return !(math.Abs(a.Fraction(t.Value)-0.5) <= 0.5+1e-9)
	})
	return nil
}

func (a *Axis) roundTicks(n int) []Tick {
	var ticks []Tick
	size := max(-a.Min, a.Max)
	low, high := a.scale(a.Min), a.scale(a.Max)
	switch decades := high - low; {
	case a.Log && decades >= 2:
		stride := math.Ceil(decades / float64(n+1))
		for e := stride * math.Ceil(low/stride-1e-9); e <= high+1e-9; e += stride {
			v := math.Pow10(int(e))
			label := format(v, 1, low < -3 || high >= 4)
			if e == 0 {
				label = "1"
			}
			ticks = append(ticks, Tick{v, label})
		}
	case a.Log && decades >= 0.8:
		for e := math.Floor(low); e <= high+1e-9; e++ {
			for _, m := range []float64{1, 2, 5} {
				v := m * math.Pow10(int(e))
				ticks = append(ticks, Tick{v, format(v, 1, !moderate(a.Min) || !moderate(a.Max))})
			}
		}
	default:
		step := roundStep((a.Max - a.Min) / float64(n))
		first := math.Ceil(a.Min/step - 1e-9)
		for i := range 2*n + 2 {
			v := (first + float64(i)) * step
			ticks = append(ticks, Tick{v, format(v, 14, size < 2e-3 || size >= 1e5)})
		}
	}
	return ticks
}

// roundStep returns the step of 1, 2 or 5 times a power of ten that is nearest to rough.
func roundStep(rough float64) float64 {
	unit := math.Pow10(int(math.Floor(math.Log10(rough))))
	switch m := rough / unit; {
	case m < math.Sqrt2:
		return unit
	case m < math.Sqrt(10):
		return 2 * unit
	case m < math.Sqrt(50):
		return 5 * unit
	}
	return 10 * unit
}

// labelWidth estimates the room that the widest tick label needs.
func (a *Axis) labelWidth() float64 {
	longest := 3
	for _, t := range a.Ticks {
		longest = max(longest, utf8.RuneCountInString(t.Label))
	}
	return min(6.5*float64(longest), 200)
}
