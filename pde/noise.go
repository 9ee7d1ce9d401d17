package pde

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

const (
	noiseLengths    = 20   // in the longest side, unless noise(L) says otherwise
	maxNoiseLengths = 1000 // in the longest side
	maxNoiseVolumes = 1e6  // cubes of side L in the domain; every mode is visited, kept or not
	longestNoise    = 1e6  // in longest sides; bounds the exponent of the amplitudes
	maxNoiseModes   = 1500 // more are thinned at random
)

// fundamental returns the least wavenumber of the axis' modes.
func (a Axis) fundamental() float64 {
	if a.Periodic {
		return 2 * (math.Pi / a.Length())
	}
	return math.Pi / a.Length()
}

// modes returns the Fourier modes of wavenumber k: a cosine, which suits no-flux
// sides, and on a periodic axis a sine too.
func (a Axis) modes(k float64) []expr.Expr {
	phase := expr.Num(k).Mul(expr.Var(a.Symbol()).Sub(expr.Num(a.Min)))
	if a.Periodic {
		return []expr.Expr{expr.Apply(expr.Cos, phase), expr.Apply(expr.Sin, phase)}
	}
	return []expr.Expr{expr.Apply(expr.Cos, phase)}
}

// noiseField returns a random Fourier series with mean 0, RMS 1 and correlation
// about exp(-r²/length²).
func noiseField(space []Axis, length float64, rng *rand.Rand) expr.Expr {
	const cutoff = 4 // in wavenumber times length
	type wave struct {
		shape      expr.Expr
		k, squared float64 // wavenumber and mean square
	}
	waves, lowest, count := make([][]wave, len(space)), math.Inf(1), 1.0
	for i, a := range space {
		step := a.fundamental()
		lowest, waves[i] = min(lowest, step), []wave{{one, 0, 1}}
		for n := 1.0; n == 1 || n*step*length <= cutoff; n++ {
			for _, shape := range a.modes(n * step) {
				waves[i] = append(waves[i], wave{shape, n * step, 0.5})
			}
		}
		count *= float64(len(waves[i]))
	}
	power := 0.0
	// series sums over the waves of the remaining axes, given the wavenumber and mean
	// square of those chosen so far.
	var series func(remaining [][]wave, k, squared float64) expr.Expr
	series = func(remaining [][]wave, k, squared float64) expr.Expr {
		if k > max(lowest, cutoff/length) || len(remaining) == 0 && (k == 0 || rng.Float64() > maxNoiseModes/count) {
			return zero
		}
		if len(remaining) == 0 {
			amplitude := rng.NormFloat64() * math.Exp((lowest-k)*(lowest+k)*length*length/8)
			power += amplitude * amplitude
			return expr.Num(amplitude / math.Sqrt(squared))
		}
		sum := zero
		for _, w := range remaining[0] {
			if factor := series(remaining[1:], math.Hypot(k, w.k), squared*w.squared); factor != zero {
				sum = sum.Add(factor.Mul(w.shape))
			}
		}
		return sum
	}
	sum := series(waves, 0, 1)
	return sum.Mul(expr.Num(1 / math.Sqrt(power)))
}

// A randomField is the value of one call of noise(), kept for the problems derived from this one.
type randomField struct {
	length float64
	field  expr.Expr
	size   int
}

// noise returns the random field of one call. Each call gets a stream of its own.
func (b *builder) noise(t *syntax.Term, in scope) expr.Expr {
	if hasTime(t) {
		t.Failf("%s", noiseInTime)
	}
	longest := 0.0
	for _, a := range b.Space {
		longest = max(longest, a.Length())
	}
	length := longest / noiseLengths
	if len(t.Args) > 0 {
		length, _ = b.arguments(t, 1, in)[0].Number()
	}
	if !(longest > 0 && length >= longest/maxNoiseLengths && length < longestNoise*longest) {
		t.Failf("the length in noise(L) must be a number, at least 1/%d of the domain's longest side", maxNoiseLengths)
	}
	volumes := 1.0
	for _, a := range b.Space {
		volumes *= max(1, a.Length()/length)
	}
	if volumes > maxNoiseVolumes*(1+samePlace) {
		t.Failf("the length in noise(L) is too short: the domain may hold at most %g cubes of that side", maxNoiseVolumes)
	}
	n := randomField{length: length}
	if i := len(b.noises); i < len(b.parent.noises) && b.parent.noises[i].length == length && b.parent.Seed == b.Seed && slices.Equal(b.parent.Space, b.Space) {
		n = b.parent.noises[i]
	} else {
		n.field = noiseField(b.Space, length, rand.New(rand.NewPCG(b.Seed, uint64(i+1))))
		n.size = expr.Size(n.field)
	}
	b.noises = append(b.noises, n)
	b.spend(t.Position, n.size/2)
	return n.field
}
