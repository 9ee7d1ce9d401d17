package steady

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/numeric"
	"gonum.org/v1/gonum/floats"
)

// A Point is the unknowns of a system followed by its parameter, or a direction in that space.
type Point []float64

// Parameter returns the last element.
func (p Point) Parameter() float64 { return p[len(p)-1] }

// State returns the others.
func (p Point) State() []float64 { return p[: len(p)-1 : len(p)-1] }

// Plus returns p + c·d.
func (p Point) Plus(c float64, d Point) Point {
	return floats.AddScaledTo(make(Point, len(p)), p, c, d)
}

// A Curve is the zeros of a system with a parameter, whose range is about 0 to 1.
type Curve struct {
	at            func(parameter float64) (System, error)
	scales        []float64
	newton, eigen *Solver
}

// NewCurve returns the curve of the systems that at gives, all with the layout of the first.
// Lengths are relative to the scales of the species, which the caller may go on changing.
func NewCurve(first System, at func(parameter float64) (System, error), scales []float64, poll func() error) *Curve {
	return &Curve{at: at, scales: scales, newton: NewSolver(first, poll), eigen: NewSolver(first, poll)}
}

// Dot returns the inner product: the mean over the domain and the species that have a scale, plus the parameter's term.
func (c *Curve) Dot(a, b Point) (sum float64) {
	l := c.newton.layout
	for i, k := range l.Kind {
		if scale := c.scales[k]; !l.Fixed[i] && scale > 0 {
			sum += l.Volume[i] * (a[i] / scale) * (b[i] / scale)
		}
	}
	return sum/float64(l.Species) + a.Parameter()*b.Parameter()
}

// Distance returns the distance between two points.
func (c *Curve) Distance(a, b Point) float64 {
	d := a.Plus(-1, b)
	return math.Sqrt(c.Dot(d, d))
}

// Unit returns a direction with a length of 1.
func (c *Curve) Unit(d Point) Point { return make(Point, len(d)).Plus(1/math.Sqrt(c.Dot(d, d)), d) }

// ParameterAxis returns the direction in which only the parameter changes, at a rate.
func (c *Curve) ParameterAxis(rate float64) Point { return append(c.newton.vector(), rate) }

// linearise takes the Jacobian at p. It returns F there, and its derivative along the parameter.
func (c *Curve) linearise(p Point) (f, slope []float64, err error) {
	const difference = 1e-7 // of the parameter; it balances truncation against rounding
	s, step := c.newton, math.Copysign(difference, 0.5-p.Parameter())
	f, slope = s.vector(), s.vector()
	for n, dst := range [][]float64{slope, f} {
		s.System, err = c.at(p.Parameter() + step*float64(1-n))
		if err != nil {
			return nil, nil, ErrNotFound
		}
		s.System.Residual(dst, p.State())
	}
	floats.Sub(slope, f)
	floats.Scale(1/step, slope)
	s.linearise(p.State(), 0)
	return f, slope, nil
}

// Correct moves p onto the curve, within the hyperplane that has this normal, and returns
// the unit tangent that points the same way. This is Keller's pseudo-arclength corrector,
// which stays regular at a fold. Its bordered system is solved by block elimination.
func (c *Curve) Correct(p, normal Point) (tangent Point, err error) {
	const (
		mostCorrections = 12
		// A correction under onCurve is the last. One under noisy that does not shrink is rounding.
		onCurve, noisy = 1e-9, 1e-6
	)
	s, last := c.newton, math.Inf(1)
	step, tangent := c.ParameterAxis(0), c.ParameterAxis(1)
	for range mostCorrections {
		f, slope, err := c.linearise(p)
		if err := cmp.Or(s.Poll(), err); err != nil {
			return nil, err
		}
		if !numeric.AllFinite(f) || !s.solve(step.State(), f, stepTol) || !s.solve(tangent.State(), slope, stepTol) {
			break
		}
		along := c.Dot(normal, tangent)
		change := step.Plus(-c.Dot(normal, step)/along, tangent)
		size := math.Sqrt(c.Dot(change, change))
		floats.Add(p, change)
		switch {
		case size <= onCurve, size <= noisy && size > last/2:
			floats.Scale(math.Copysign(1, along), tangent)
			return c.Unit(tangent), nil
		case !(size < last):
			return nil, ErrNotFound
		}
		last = size
	}
	return nil, ErrNotFound
}

// Spectrum is [Solver.Spectrum] at a point of the curve.
func (c *Curve) Spectrum(p Point, wanted int, fastest float64) (_ Spectrum, err error) {
	c.eigen.System, err = c.at(p.Parameter())
	if err != nil {
		return Spectrum{}, err
	}
	return c.eigen.Spectrum(p.State(), wanted, fastest)
}

// NullVector returns the direction of the state in which the Jacobian at p is most nearly singular, by inverse iteration.
func (c *Curve) NullVector(p Point) (Point, error) {
	const iterations = 3
	if _, _, err := c.linearise(p); err != nil {
		return nil, err
	}
	s, v := c.newton, c.ParameterAxis(0)
	for i := range v.State() {
		v[i] = s.layout.irregular(i)
	}
	for range iterations {
		if !s.solve(v.State(), slices.Clone(v.State()), stepTol) {
			return nil, ErrNotFound
		}
		floats.Scale(1/numeric.Largest(v), v)
	}
	return v, nil
}

// A Bracket is two places near the curve, between which a test function changes sign.
type Bracket struct {
	Ends [2]Point
	// Root is where the function vanishes on their chord.
	Root Point
	// Narrow reports whether that chord is known to be as good as the curve.
	Narrow bool
}

// Locate narrows a bracket until the parameter at its root is known to within tol. The
// curve is never sampled at the root itself, where the Jacobian may be singular and another
// branch may cross: each bracket is a tenth of the last, centred on its estimate.
func (c *Curve) Locate(b Bracket, tol float64, test func(p, tangent Point) (float64, error)) (Bracket, error) {
	const mostBrackets, narrowing = 12, 10
	normal := c.Unit(b.Ends[1].Plus(-1, b.Ends[0]))
	for range mostBrackets {
		var values [2]float64
		for n := range b.Ends {
			b.Ends[n] = slices.Clone(b.Ends[n])
			tangent, err := c.Correct(b.Ends[n], normal)
			if err == nil {
				values[n], err = test(b.Ends[n], tangent)
			}
			if err != nil {
				return b, err
			}
		}
		share, chord := values[0]/(values[0]-values[1]), b.Ends[1].Plus(-1, b.Ends[0])
		if !numeric.Finite(share) {
			break
		}
		root, inside := b.Ends[0].Plus(share, chord), share >= 0 && share <= 1
		if inside && (b.Narrow || b.Root != nil && math.Abs(root.Parameter()-b.Root.Parameter()) < tol) {
			return Bracket{b.Ends, root, true}, nil
		}
		reach := 0.5 / narrowing
		if !inside { // An extrapolation is less sure.
			reach = math.Abs(share-0.5) / 2
		}
		b = Bracket{Ends: [2]Point{root.Plus(-reach, chord), root.Plus(reach, chord)}, Root: root}
	}
	return b, ErrNotFound
}
