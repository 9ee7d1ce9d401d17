package pde

import (
	"math"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// isReserved reports whether name is a coordinate in every problem that gives it a range.
func isReserved(name string) bool { return name == "x" || name == "y" || name == "t" }

// findSpace lists the coordinates of space. They are x, y if it has a range, and z
// if it has one and the text treats it as a coordinate.
func (b *builder) findSpace() {
	ranged := func(name string) int {
		return slices.IndexFunc(b.statements, func(s syntax.Statement) bool { return s.Kind == syntax.Range && s.Name == name })
	}
	b.space = []expr.Symbol{expr.X}
	if ranged("y") >= 0 {
		b.space = append(b.space, expr.Y)
	}
	if i := ranged("z"); i >= 0 && b.treatsZAsCoordinate() {
		if ranged("y") < 0 {
			b.statements[i].Failf("z is the third coordinate, and y has no range; in two dimensions write y for z")
		}
		b.space = append(b.space, expr.Z)
	}
}

// treatsZAsCoordinate reports whether z is an argument of a species, is differentiated
// along, or is periodic. A name such as v_z or dz that the text defines does not count.
func (b *builder) treatsZAsCoordinate() (found bool) {
	defined := map[string]bool{}
	for _, s := range b.statements {
		name, _, defines := s.Head()
		defined[name] = defined[name] || defines
		defined[s.Name] = defined[s.Name] || s.Kind == syntax.Range
	}
	isZ := func(t *syntax.Term) bool { return t.Kind == syntax.Name && t.Text == "z" }
	for _, s := range b.statements {
		found = found || s.InZ || s.Kind == syntax.Periodic && s.Name == "z"
		for _, side := range s.Terms {
			side.Walk(func(t *syntax.Term) {
				base, suffix := syntax.SplitSuffix(t.Text)
				switch species := b.Index(base) >= 0; {
				case b.Index(t.Text) >= 0, species && !strings.Contains(suffix, "z"):
					found = found || slices.ContainsFunc(t.Args, isZ)
				case species, t.Kind == syntax.Call && t.Text == "dz":
					found = found || !defined[t.Text]
				}
			})
		}
	}
	return found
}

// requireAxis fails unless the problem has the coordinate, which what needs.
func (b *builder) requireAxis(at syntax.Position, what any, coordinate expr.Symbol) {
	switch {
	case slices.Contains(b.space, coordinate):
	case coordinate == expr.Y:
		at.Failf("%s needs a second dimension; add y in [0, 1]", what)
	default:
		at.Failf("%s needs a third dimension; add z in [0, 1]", what)
	}
}

// namedAxis returns the axis that has a range of that name, without its ends.
func (b *builder) namedAxis(name string) Axis {
	return Axis{Name: name, parameter: name == expr.Z.Name && !slices.Contains(b.space, expr.Z)}
}

func (b *builder) axis(name string) Axis {
	const leastRange = 1e-12 // of its ends' magnitude; a shorter range holds too few floats for a grid
	s := b.ranges[name]
	if s == nil {
		b.places[0].equation.Failf("%s has no range; add one, as in %s in [0, 1] (the coordinates are always x, y, z and t)", name, name)
	}
	a := b.namedAxis(name)
	a.Min, a.Max = b.number(s.Terms[0], "the start of a range"), b.number(s.Terms[1], "the end of a range")
	if !(a.Length() > leastRange*max(math.Abs(a.Min), math.Abs(a.Max))) || !numeric.Finite(a.Length()) {
		s.Failf("the range of %s, from %g to %g, is empty or cannot be resolved; put the smaller end first", name, a.Min, a.Max)
	}
	return a
}

// domain sets the axes of space and time, and those of a family.
func (b *builder) domain() {
	const howTo3D = "for three dimensions write the initial state as u(x,y,z,0) = ..., or the solution as exact u(x,y,z,t) = ..."
	var space []Axis
	for _, c := range b.space {
		space = append(space, b.axis(c.Name))
	}
	b.Time, b.Space = b.timeAxis(), space
	for _, s := range b.statements {
		switch k := slices.Index(axisNames(b.Space), s.Name); {
		case s.Kind == syntax.Periodic && k < 0:
			s.Failf("only x, or y or z with a range, can be periodic")
		case s.Kind == syntax.Periodic:
			b.Space[k].Periodic = true
		case s.Kind != syntax.Range, k >= 0, s.Name == b.Time.Name:
		case !b.used[s.Name] && s.Name == "z":
			s.Failf("z has a range but is never used; %s", howTo3D)
		case !b.used[s.Name]:
			s.Failf("%s has a range but is never used; the coordinates are x, y, z and t", s.Name)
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
