package pinnlib

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/pde"
)

// A search is the solver that runs when there is no recipe. It races a few
// kinds of network, drops or restarts those that fall behind, and turns to
// windows of time if none gets near.
type search struct {
	*job
	record
	seeds *rand.Rand
}

// A design is a kind of network with the loss that suits it.
type design struct {
	network Network
	loss    Loss
}

// elapsed returns the fraction of the budget that has been spent.
func (s *search) elapsed() float64 { return float64(time.Since(s.job.began)) / float64(s.Budget) }

// going reports whether training may go on, leaving time for the last check.
func (s *search) going() bool {
	return s.ctx.Err() == nil && s.elapsed() < 0.96 && (s.Steps == 0 || s.steps < s.Steps)
}

func (j *job) search(seed int64) (*Solution, error) {
	s := &search{job: j, record: record{began: time.Now()}, seeds: seeded(seed)}
	pieces := s.race()
	if pieces == nil {
		return nil, cmp.Or(j.ctx.Err(), fmt.Errorf("%w: the loss is not finite for any network tried; are the equation and its conditions defined for all values near the solution's?", ErrDiverged))
	}
	detail := pieces[len(pieces)-1].Network.String() + ", Gauss-Newton"
	if len(pieces) > 1 {
		detail += fmt.Sprintf(", %d windows", len(pieces))
	}
	return j.conclude(&s.record, detail, "raise the budget or the tolerance, or use finite differences", pieces...), nil
}

// designs returns what is worth trying, the most economical first.
func (s *search) designs() (designs []design) {
	p, ranges := s.problem, s.judge.typicalRanges()
	plain := design{Network{Hidden: slices.Repeat([]int{int(tune("WIDTH", 10))}, int(tune("DEPTH", 3))), Ranges: ranges, Corners: findCorners(p, ranges)}, Loss{Dimensionless: true}}
	if s.Lambda != nil {
		plain.loss.Lambda = *s.Lambda
	}
	kinds := []design{plain}
	if logit, ok := betweenBarriers(p, plain); ok {
		kinds = []design{logit, plain}
	}
	if s.Wave || !periodic(p) && plain.network.Corners == nil {
		for _, d := range kinds[:1] {
			d.network.Hidden, d.network.Wave, d.network.Corners = []int{int(tune("WW", 8)), int(tune("WW", 8))}, true, nil
			d.network.LearnPowers = !s.Wave && len(p.Family) > 0
			designs = append(designs, d)
		}
	}
	if !s.Wave {
		designs = append(designs, kinds...)
	}
	for i := range designs {
		designs[i].network = s.constrain(designs[i].network)
	}
	if k := int(tune("ONLY", -1)); k >= 0 {
		return designs[min(k, len(designs)-1):][:1]
	}
	return designs
}

// betweenBarriers returns the design for z = logit(u), if u stays strictly between
// two steady states. Ahead of a front into an unstable state errors grow
// exponentially, so only relative accuracy counts there, and z measures just that.
func betweenBarriers(p *pde.Problem, d design) (design, bool) {
	bounds, ok := barriers(p, d.network.Ranges[0])
	if !ok {
		return d, false
	}
	// Rounding hides the distance from a bound, unless that bound is 0.
	margins := Range{tune("MARGIN", 1e-4), tune("MARGIN", 1e-4)}
	given := givenValues(p)
	lowest := (given.Min - bounds.Min) / (bounds.Max - bounds.Min)
	if !(lowest > 0 && given.Max <= bounds.Max) {
		return d, false
	}
	if bounds.Min == 0 {
		margins.Min = 1e-280
	}
	d.network.Ranges, d.network.Bounded, d.loss.Margins = []Range{bounds}, true, &margins
	d.network.Gain = max(1, -math.Log(lowest+margins.Min)*tune("GAINF", 0.25))
	return d, true
}

// givenValues returns the range of a lone species' initial and Dirichlet values.
func givenValues(p *pde.Problem) Range {
	species, points := p.Species[0], p.Grid(max(3, int(math.Pow(2000, 1/float64(len(p.Axes()))))))
	values := species.Initial.Eval(points.Len(), points.Column)
	for _, c := range slices.Concat(species.Boundary[0][:], species.Boundary[1][:]) {
		if c.Kind == pde.Dirichlet {
			values = append(values, c.Value.Eval(points.Len(), points.Column)...)
		}
	}
	return Range{slices.Min(values), slices.Max(values)}
}

func (s *search) begin(d design) *attempt {
	return s.newAttempt(newModel(s.problem, d.network, s.problem.Time, nil), d.loss, nil)
}

// race returns the best pieces found, or nil if every loss was not finite.
func (s *search) race() []*piece {
	designs := s.designs()
	attempts := make([]*attempt, len(designs))
	var leader *attempt
	defer func() {
		for _, a := range attempts {
			if a != nil {
				a.close()
			}
		}
	}()
	for work := tune("WORK", 0.25); s.going(); work *= 2 {
		for i, d := range designs {
			if attempts[i] == nil {
				attempts[i] = s.begin(d)
			}
			a := attempts[i]
			if leader != nil && work > 0.6 && a.bestError > 10*leader.bestError {
				continue
			}
			a.advance(work)
			if leader == nil || a.bestError < leader.bestError || a.passed {
				leader = a
			}
			if a.passed {
				return []*piece{a.best}
			}
		}
	}
	return []*piece{leader.best}
}
