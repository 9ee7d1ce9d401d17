package chart

import (
	"slices"

	"github.com/rdlab-go/rdlab/pde"
)

// TimeSeries plots against t what depends on time alone: unknowns such as c in
// c_t = -c, and shown expressions such as integral(u). Each has a panel. For a
// species at one place, use [Profiles] with [At].
func TimeSeries(solutions ...pde.Solution) *Chart {
	return newSceneOf(solutions, false).withExact().profiles()
}

// outputsOf returns the names of those that vary in space, or of those that do not.
func outputsOf(p *pde.Problem, inSpace bool) (names []string) {
	for i, name := range p.Outputs() {
		if p.VariesInSpace(i) == inSpace {
			names = append(names, name)
		}
	}
	return names
}

// dropSpace takes the axes of space out of a scene whose quantities do not vary along them.
func (s *scene) dropSpace() error {
	p := s.views[0].Problem()
	alone := outputsOf(p, false)
	if i := slices.IndexFunc(s.species, func(name string) bool { return !slices.Contains(alone, name) }); i >= 0 {
		return errorf("%s varies in space; for its values at one place use chart.Profiles(chart.At(...))", s.species[i])
	}
	if len(s.species) == 0 || p.Steady() {
		return errorf("%s has nothing that depends on time alone; name such a quantity, as in M = integral(u), and show it", s.views[0].name)
	}
	s.ignored = p.Space
	inSpace := func(a pde.Axis) bool { return indexOf(p.Space, a.Name) >= 0 }
	s.free, s.fixed = slices.DeleteFunc(s.free, inSpace), slices.DeleteFunc(s.fixed, inSpace)
	return nil
}
