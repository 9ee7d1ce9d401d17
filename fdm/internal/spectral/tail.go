package spectral

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/fft"
)

const (
	// bands divide a spectrum. They are wide, since a symmetric pattern has only every few modes.
	bands = 6
	// slowestDecay is the most that a band is taken to keep of the one before. It is
	// about that of a jump, whose coefficients fall as 1/k.
	slowestDecay = 0.85
	// excess multiplies the square of the modes that are lost: each also corrupts one
	// that is kept, and the decay slows a little beyond the last.
	excess = 3
	// Aliasing is measured on a grid this much finer.
	finer = 4.0 / 3
	// A measurement costs about four evaluations, so the next waits for at least
	// leastWait more, and for waitShare of those so far.
	leastWait, waitShare = 40, 0.2
)

// Tail estimates the RMS error that cutting the series short leaves now, by species
// and axis. The errors of the axes add in squares. It does not count what has become
// of earlier errors, those of the initial state among them, so heed it from the start.
//
// It has two parts. The modes that are lost follow from the end of the spectrum.
// But where diffusion smooths a rough source or reaction, the spectrum ends low, and
// the greater error is in the long waves that the short ones of the source pass for.
// This aliasing is measured now and then, and at the last time.
func (it *Integration) Tail() [][]float64 {
	s, now := it.system, it.Time()
	if now > it.aliasing.time && (it.Evaluations() >= it.aliasing.due || now >= s.time.Max) {
		it.measureAliasing()
	}
	tails := make([][]float64, len(s.species))
	for i := range tails {
		for k, spectrum := range s.plan.Spectrum(s.field(it.stepper.State(), i).Coefficients) {
			tails[i] = append(tails[i], math.Sqrt(lost(spectrum)+it.aliasing.squares[i][k]))
		}
	}
	return tails
}

// band returns the sum of a band of a spectrum, counted from the end.
func band(spectrum []float64, back int) float64 {
	width := max(1, len(spectrum)/bands)
	return floats.Sum(spectrum[len(spectrum)-(back+1)*width:][:width])
}

// lost estimates the mean square of the error of a series, given that of each of its
// modes, by continuing the last two bands as a geometric series.
func lost(spectrum []float64) float64 {
	last, before, ratio := band(spectrum, 0), band(spectrum, 1), slowestDecay
	if last < slowestDecay*before {
		ratio = last / before
	}
	return excess * last * ratio / (1 - ratio)
}

// aliasing is the latest measurement of it on one grid.
type aliasing struct {
	squares [][fft.MaxAxes]float64 // of the error, by species and axis
	time    float64
	due     int // the evaluations at which to measure again

	fine                  *System
	state, rest, compared []float64 // the first two on the fine grid
}

func (s *System) unmeasured() aliasing {
	return aliasing{squares: make([][fft.MaxAxes]float64, len(s.species)), time: s.time.Min}
}

// measureAliasing evaluates the rest of the equations on a finer grid, and takes the
// difference in the modes of this one for a source that has acted since the start.
func (it *Integration) measureAliasing() {
	s, a := it.system, &it.aliasing
	if a.fine == nil {
		cells := s.Cells()
		for k := range cells {
			cells[k] = Size(int(math.Ceil(finer * float64(cells[k]))))
		}
		a.fine = s.discretise(cells)
		size := len(s.species) * a.fine.plan.Len()
		a.state, a.rest, a.compared = make([]float64, size), make([]float64, size), make([]float64, len(it.stepper.State()))
	}
	a.time, a.due = it.Time(), it.Evaluations()+max(leastWait, int(waitShare*float64(it.Evaluations())))
	s.transfer(a.fine, a.state, it.stepper.State())
	a.fine.evaluate(a.rest, a.time, a.state)
	a.fine.transfer(s, a.compared, a.rest)

	rest, elapsed := it.stepper.Rate(), a.time-s.time.Min
	for j, eigenvalue := range it.stepper.Linear {
		a.compared[j] = (a.compared[j] - rest[j]) * elapsed / (1 + elapsed*math.Abs(eigenvalue))
	}
	for i := range s.species {
		difference := s.field(a.compared, i).Coefficients
		square := floats.Dot(difference, difference)
		// The axes share it as they do the end of the rest's spectrum.
		var ends []float64
		for _, spectrum := range s.plan.Spectrum(s.field(rest, i).Coefficients) {
			ends = append(ends, band(spectrum, 0)+band(spectrum, 1)+math.SmallestNonzeroFloat64)
		}
		for k, end := range ends {
			a.squares[i][k] = square * (end / floats.Sum(ends))
			if math.IsNaN(a.squares[i][k]) { // the series leaves the domain of the equation between nodes
				a.squares[i][k] = math.Inf(1)
			}
		}
	}
}
