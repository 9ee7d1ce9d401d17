package pde

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

func (b *builder) axis(name string) Axis {
	const leastRange = 1e-12 // of its ends' magnitude; a shorter range holds too few floats for a grid
	s := b.ranges[name]
	if s == nil {
		b.places[0].equation.Failf("%s has no range; add one, as in %s in [0, 1]", name, name)
	}
	a := b.namedAxis(name)
	a.Min, a.Max = b.end(name, lower), b.end(name, upper)
	if !(a.Length() > leastRange*max(math.Abs(a.Min), math.Abs(a.Max))) || !numeric.Finite(a.Length()) {
		s.Failf("the range of %s, from %g to %g, is empty or cannot be resolved; put the smaller end first", name, a.Min, a.Max)
	}
	return a
}

// domain sets the axes of space and time, and those of a family.
func (b *builder) domain() {
	const howTo3D = "for three dimensions write the initial state as u(x,y,z,0) = ..., or the solution as exact u(x,y,z,t) = ..."
	var space []Axis
	b.Time = b.timeAxis() // A moving end needs it.
	for _, name := range b.names {
		space = append(space, b.axis(name))
	}
	b.Space = space
	for _, s := range b.statements {
		switch k := slices.Index(axisNames(b.Space), s.Name); {
		case s.Kind == syntax.Periodic && k < 0:
			s.Failf("only a coordinate of space with a range can be periodic")
		case s.Kind == syntax.Periodic:
			b.Space[k].Periodic = true
		case s.Kind != syntax.Range, k >= 0, s.Name == b.Time.Name:
		case !b.used[s.Name] && s.Name == "z":
			s.Failf("z has a range but is never used; %s", howTo3D)
		case !b.used[s.Name]:
			s.Failf("%s has a range but is never used; to make it a coordinate, write it among the arguments of a species", s.Name)
		case len(b.Family) == maxFamily:
			s.Failf("more than %d parameters have a range, which is the limit", maxFamily)
		default:
			b.Family = append(b.Family, b.axis(s.Name))
			if s.Name == "z" && len(b.Space) > 1 {
				b.notef("z is the parameter of a family of two-dimensional problems; %s", howTo3D)
			}
		}
	}
}
