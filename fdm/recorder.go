package fdm

import (
	"math"

	"github.com/rdlab-go/rdlab/internal/vector"
	"gonum.org/v1/gonum/floats"
)

// A recorder keeps as few states of a march as interpolation needs. Several
// times in each gap it extrapolates from the frames so far, and it keeps the
// state once that goes wrong. So it notices a sudden event as it begins.
type recorder struct {
	history
	march            *march
	room             int     // for frames
	first            int     // frame of the phase
	gap              float64 // between the last two frames
	checked          float64 // the time of the last extrapolation
	unseen, patience int     // the steps since then, and the most there may be
	coarse           bool    // the room, not the tolerance, has spaced some frames
	squares          float64 // the integral over time of the squared error of interpolation
	residual         []float64
}

// extrapolationLoss is the least by which extrapolation errs more than
// interpolation, which at degree 7 is typically 1000 times better.
const extrapolationLoss = 30

func newRecorder(g *grid, c *march) *recorder {
	r := &recorder{march: c, room: max(c.memory/(8*len(c.u)), 12), residual: make([]float64, len(c.u))}
	r.history = history{grid: g, species: len(c.peak), width: g.order + 2}
	if r.patience = 5; c.dt > 0 {
		r.patience = 20
	}
	if c.linear {
		r.width = 2
	}
	return r
}

// restart begins a phase.
func (r *recorder) restart() {
	r.first, r.gap = len(r.frames), 0
	r.keep()
}

func (r *recorder) keep() {
	u := r.march.u
	frame := make([]float64, len(u))
	share(cores(len(u)), len(u), func(_, lo, hi int) { copy(frame[lo:hi], u[lo:hi]) }) // new memory is slow to touch
	r.stamps, r.frames, r.checked = append(r.stamps, r.march.t), append(r.frames, frame), r.march.t
}

// offer considers the state after a step of length h, and reports whether it was kept.
func (r *recorder) offer(h float64, needed bool) bool {
	c := r.march
	elapsed, length := c.t-c.model.Time.Min, c.model.Time.Length()
	gap := c.t - r.stamps[len(r.stamps)-1]
	if !needed {
		if r.unseen++; c.t+h-r.checked < r.gap/4 && r.unseen < r.patience {
			return false
		}
		// A quarter of the room may go to the start, where most happens.
		if float64(len(r.frames)) >= float64(r.room)*(0.25+0.75*elapsed/length) {
			r.coarse = true
			return false
		}
	}
	c.impose(c.t, c.u)
	if r.unseen = 0; len(r.frames)-r.first >= maxWindow {
		// The first instants, in which rough data relax, are not worth as many frames.
		allowed := c.detail * min(1000, max(1, length/(200*elapsed)))
		worst, rms := r.miss()
		// The miss grows fast, so allow for the wait until the next look.
		if !needed && worst*math.Pow(1+h/gap, 3) < allowed && gap < 1.25*r.gap+h/2 && gap < min(length/16, c.markLimit(3)) {
			r.checked = c.t
			return false
		}
		if gap > 1.5*h && elapsed > length/200 {
			r.squares += gap * rms * rms
		}
	}
	r.keep()
	r.gap = gap
	return true
}

// miss estimates the error of interpolation over a gap that ends now, relative
// to the largest magnitude.
func (r *recorder) miss() (worst, rms float64) {
	c, first := r.march, len(r.frames)-maxWindow
	var at, weight [maxWindow]float64
	for k, t := range r.stamps[first:] {
		at[k] = (t - c.t) / r.gap
	}
	weightsAtZero(weight[:], at[:])
	terms := [maxWindow + 1]vector.Term{maxWindow: {Weight: -1, Values: c.u}}
	for k, frame := range r.frames[first:] {
		terms[k] = vector.Term{Weight: weight[k], Values: frame}
	}
	share(cores(len(c.u)), len(c.u), func(_, lo, hi int) {
		part := terms
		for k := range part {
			part[k].Values = part[k].Values[lo:hi]
		}
		vector.Sum(r.residual[lo:hi], 0, part[:]...)
	})
	c.clearGhosts(r.residual)
	for i := range c.peak {
		field, size := r.field(r.residual, i), c.scale(i)+1e-280
		worst = max(worst, vector.MaxAbs(field)/size)
		rms = max(rms, math.Sqrt(vector.RelativeSquares(field, field, size)/float64(r.nodes())))
	}
	if floats.Norm(weight[:], 1) > 5000 {
		rms = 0 // crowded frames amplify noise, which says nothing of interpolation
	}
	return worst / extrapolationLoss, rms / extrapolationLoss
}

// early returns the magnitude of species i before the last half of the time run.
func (r *recorder) early(i int) (size float64) {
	for k, t := range r.stamps {
		if k == 0 || t-r.stamps[0] <= (r.march.t-r.stamps[0])/2 {
			size = max(size, r.largest(r.field(r.frames[k], i)))
		}
	}
	return size + 1e-280
}
