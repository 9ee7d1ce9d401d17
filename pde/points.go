package pde

import (
	"slices"
	"strings"
)

// CheckPoints returns an error unless there are no points, or they lie in the domain
// and have just the columns of its Axes.
func (p *Problem) CheckPoints(points Points) error {
	if len(points) == 0 {
		return nil
	}
	axes := p.Axes()
	for name := range points {
		if !slices.Contains(axisNames(axes), name) {
			return InputErrorf("the points have a column %s, but the coordinates are %s", name, strings.Join(axisNames(axes), ", "))
		}
	}
	for _, a := range axes {
		if len(points[a.Name]) != points.Len() {
			return InputErrorf("the points have %d values of %s, but there are %d points", len(points[a.Name]), a.Name, points.Len())
		}
		for _, v := range points[a.Name] {
			if err := p.fullRange(a).require(v); err != nil {
				return err
			}
		}
	}
	return p.requireInShape(points)
}
