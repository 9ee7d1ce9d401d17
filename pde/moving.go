package pde

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// MovingEnds is the feature of a problem whose domain changes with time. Its Space
// is the domain at the start. That of a solution's problem is all that the domain ever
// covers, and the solution is NaN outside the domain of the time.
const MovingEnds Feature = "a domain with a moving end"

// An End is one that moves. Its formulas are in time and in Global symbols.
type End struct{ Position, Velocity expr.Expr }

// Moving reports whether an end of the domain moves.
func (p *Problem) Moving() bool { return slices.Contains(p.features, MovingEnds) }

// A MovingSolution is a Solution of a problem whose ends move.
type MovingSolution interface {
	// SpaceAt returns the axes of space with their ends at one point of the other axes.
	SpaceAt(Points) []Axis
}

// SpaceAt returns the domain of a solution at one time, as in SpaceAt(s, Points{"t": {2}}).
// For a family the point has its parameters too.
func SpaceAt(s Solution, point Points) []Axis {
	if moving, ok := s.(MovingSolution); ok {
		return moving.SpaceAt(point)
	}
	return s.Problem().Space
}

func (m member) SpaceAt(point Points) []Axis { return SpaceAt(m.Solution, m.inFamily(point)) }

func (e exactSolution) SpaceAt(point Points) []Axis {
	space := slices.Clone(e.p.Space)
	for k := range space {
		space[k].Min, space[k].Max = e.end(k, lower, point)[0], e.end(k, upper, point)[0]
	}
	return space
}

// end returns where one of axis k is at the times of some points.
func (e exactSolution) end(k, side int, points Points) []float64 {
	p := e.p.withValues()
	position, ok := p.onExact(p.position(site{p.Space[k], side}))
	if !ok {
		position = expr.Num(math.NaN())
	}
	return p.sample(position, points)
}

// blankBeyondEnds sets the fields to NaN at the points that a moving domain does not hold.
func (e exactSolution) blankBeyondEnds(values [][]float64, points Points) {
	for k, a := range e.p.Space {
		if e.p.Ends[k] == [2]End{} {
			continue
		}
		lo, hi := e.end(k, lower, points), e.end(k, upper, points)
		for j, x := range points[a.Name] {
			for i := 0; i < len(values) && max(lo[j]-x, x-hi[j]) > BeyondEnd*(hi[j]-lo[j]); i++ {
				if e.p.VariesInSpace(i) {
					values[i][j] = math.NaN()
				}
			}
		}
	}
}

// BeyondEnd is the share of a moving axis by which a point may lie past an end, which is only known so well.
const BeyondEnd = 1e-5

// withinEnds returns those of the points that the domains of all the solutions hold.
func withinEnds(points Points, solutions ...Solution) Points {
	for _, s := range solutions {
		if !s.Problem().Moving() {
			continue
		}
		var kept []int
		for j, v := range s.Eval(points)[s.Problem().firstField()] {
			if !math.IsNaN(v) {
				kept = append(kept, j)
			}
		}
		points = points.Pick(kept)
	}
	return points
}

// end resolves one end of a range, and returns where it is at the start.
func (b *builder) end(name string, side int) float64 {
	t, what := b.ranges[name].Terms[side], [2]string{"the start of a range", "the end of a range"}[side]
	k := slices.Index(b.names, name)
	e := b.resolve(t, scope{})
	if k < 0 || !(expr.Dependences{}).Any(e, expr.OnTime|expr.OnState) {
		return b.number(t, what)
	}
	start := map[expr.Symbol]expr.Expr{expr.T: expr.Num(b.Time.Min)}
	for _, v := range expr.Symbols(e) {
		switch {
		case v == global(expr.NewField(v.Name)) && b.isLumped(v.Name):
			start[v] = expr.Num(b.startingValue(t.Position, v.Name))
		case v == expr.NewField(v.Name):
			t.Failf("%s varies in space, or has no initial value; to move an end it must depend on time alone, and start as in %[1]s(%g) = 2", v, b.Time.Min)
		case v != expr.T && v.Kind != expr.Parameter:
			t.Failf("an end of the domain cannot depend on %s; it may be a formula in t, or in an unknown of time alone, as in L_t = 1 and L(0) = 2", v)
		}
	}
	b.refuseLeap(t, e)
	b.Ends[k][side] = End{e, e.Total(expr.T)}
	b.addFeature(MovingEnds)
	v, constant := e.Substitute(start).Number()
	if !constant {
		t.Failf("where an end starts cannot depend on a parameter that has a range; fix that value")
	}
	return v
}

// startingValue returns the initial value of an unknown of time alone which the domain depends on.
func (b *builder) startingValue(at syntax.Position, name string) float64 {
	for _, s := range b.statements {
		if s.Kind == syntax.Equality && s.Terms[0].Kind == syntax.Call && s.Terms[0].Text == name {
			return b.number(s.Terms[1], "the initial value of a moving end")
		}
	}
	at.Failf("%s has no initial value; add %s(%g) = ...", name, name, b.Time.Min)
	return 0
}

// refuseLeap fails if the position of an end may jump, as it then has no velocity.
func (b *builder) refuseLeap(t *syntax.Term, e expr.Expr) {
	const evaluations = 1 << 16
	leaps := e.HasStep()
	if leaps && slices.Equal(expr.Symbols(e), []expr.Symbol{expr.T}) {
		c := expr.Enclose(e, expr.T)
		pieces, complete := c.Breaks(boxOf([]Axis{b.Time}), 0, breakResolution*b.Time.Length(), evaluations)
		leaps = !complete || slices.ContainsFunc(pieces, func(v expr.Interval) bool {
			return math.Abs(c.At(v.Hi)-c.At(v.Lo)) > visibleJump*max(math.Abs(c.At(v.Hi)), math.Abs(c.At(b.Time.Min)))
		})
	}
	if leaps {
		t.Failf("an end of the domain must move without jumps; give its speed instead, as in L_t = ... with L(0) = ...")
	}
}

// movingEnd returns the End at a site, which is the zero End if that stays where it is.
func (p *Problem) movingEnd(at site) End {
	if k := slices.Index(axisNames(p.Space), at.axis.Name); k >= 0 {
		return p.Ends[k][at.side]
	}
	return End{}
}

// position returns the position of a site, as a formula.
func (p *Problem) position(at site) expr.Expr {
	if e := p.movingEnd(at).Position; e.Given() {
		return e
	}
	return expr.Num(at.value())
}

// sideAt returns the side of an axis that is at a position, or -1.
func (p *Problem) sideAt(axis Axis, e expr.Expr) int {
	return slices.IndexFunc([]site{{axis, lower}, {axis, upper}}, func(at site) bool {
		gap, constant := e.Sub(p.position(at)).Number()
		return constant && math.Abs(gap) <= samePlace*axis.Length()
	})
}

// fullRange returns an axis of Axes with all the places that it may come to cover.
func (p *Problem) fullRange(a Axis) Axis {
	if p.movingEnd(site{a, lower}).Position.Given() || p.movingEnd(site{a, upper}).Position.Given() {
		a.Min, a.Max = math.Inf(-1), math.Inf(1)
	}
	return a
}

// checkMoving refuses what cannot follow a moving end.
func (b *builder) checkMoving() {
	for k, a := range b.Space {
		if b.Ends[k] == [2]End{} {
			continue
		}
		if a.Periodic {
			b.ranges[a.Name].Failf("a periodic axis cannot have a moving end; write the equation in %s/L, on a fixed range", a.Name)
		}
		for i, s := range b.Species {
			b.refusePointMass(b.places[i].equation, s.Rate, "in a source on a domain with a moving end; write a narrow peak")
		}
	}
}

// needAtMovingEnd decides whether species i, which does not diffuse, takes a condition
// at a moving end. What counts is its flow relative to that end.
func (b *builder) needAtMovingEnd(rate expr.Expr, i int, at site) (need, string) {
	slope, end := b.Species[i].Symbol().Along(at.axis.Symbol()), b.movingEnd(at)
	flow := b.pin(rate.Diff(slope), at).Substitute(b.lumpedRates)
	inward := flow.Add(end.Velocity).Mul(expr.Num(float64(2*at.side - 1)))
	anyState := b.scatter(checkPoints)
	for n, v := range expr.State(inward) {
		anyState[v.Name] = Linspace(1/math.Phi, float64(n+2), checkPoints)
	}
	still := typedError * numeric.Largest(b.sample(end.Velocity, anyState))
	speeds := b.sample(inward, anyState)
	switch where := "at the moving end " + b.ranges[at.axis.Name].Terms[at.side].String(); {
	case numeric.Largest(speeds) <= still:
		return refused, "moves with the domain " + where
	case len(expr.State(inward)) > 0, slices.Max(speeds) > still:
		return required, "may flow in " + where
	default:
		return refused, "does not diffuse and does not flow in " + where
	}
}
