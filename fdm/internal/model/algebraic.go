package model

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// partners returns the algebraic species through which species i has a derivative of
// third or fourth order along axis k: each is given by i's second derivative, and is differentiated in turn.
func (l *Laws) partners(i, k int) (partners []int) {
	for j := range l.Species {
		used := &l.Coupling[i][j]
		if l.givesCurvature(j, i, k) && !(used.Diffusion(k).Is(0) && used.Advection[k].Is(0)) {
			partners = append(partners, j)
		}
	}
	return partners
}

// Dispersive reports whether a derivative above second order makes short waves oscillate with
// none of fourth order to damp them, as u_xxx does, or u_xxxx in a beam's acceleration.
func (l *Laws) Dispersive() bool {
	for j, s := range l.Species {
		for k := 0; k < expr.MaxAxes && s.Algebraic; k++ {
			differentiated := slices.ContainsFunc(l.Coupling, func(row []Coupling) bool { return !row[j].Diffusion(k).Is(0) || !row[j].Advection[k].Is(0) })
			for i := range l.Species {
				fourth, _ := l.damping(i, k)
				if differentiated && l.givesCurvature(j, i, k) && l.evolves(i) && fourth.Is(0) {
					return true
				}
			}
		}
	}
	return false
}

// Dispersion returns the species whose slope is a third derivative of species i along a periodic axis k, and
// the speed with which upwinding it damps short waves. The speed is the zero Expr if there is no such species.
func (l *Laws) Dispersion(i, k int) (j int, speed expr.Expr) {
	if !l.ThirdOrder(i, k) || l.Species[i].Boundary[k] != [2]pde.Condition{} {
		return 0, expr.Expr{}
	}
	j = l.partners(i, k)[0]
	return j, l.Coupling[i][j].Advection[k].Abs().Mul(expr.Apply(expr.Sign, l.Coupling[j][i].Diffusion(k).Mul(l.Coupling[j][j].Reaction)))
}

// ThirdOrder reports whether the highest derivative of species i along axis k, in its own rate, is the third.
func (l *Laws) ThirdOrder(i, k int) bool {
	fourth, _ := l.damping(i, k)
	return fourth.Is(0) && l.partners(i, k) != nil
}

// NeedsDamping reports whether species i is upwinded along axis k, in its first derivative or its third.
func (l *Laws) NeedsDamping(i, k int) bool {
	_, speed := l.Dispersion(i, k)
	return speed.Given() || l.Upwinded(i, k)
}

// givesCurvature reports whether species j is algebraic, and follows from the second derivative of species i along axis k.
func (l *Laws) givesCurvature(j, i, k int) bool {
	return l.Species[j].Algebraic && l.Coupling[j][j].Diffusion(k).Is(0) && !l.Coupling[j][i].Diffusion(k).Is(0)
}

// leadingDamping returns a formula that is negative where the shortest waves of species i along axis k grow.
func (l *Laws) leadingDamping(i, k int) expr.Expr {
	fourth, second := l.damping(i, k)
	if fourth.Is(0) {
		return second
	}
	return fourth
}

// damping returns the factors of -u_xxxx and of u_xx in the rate of species i along axis k, once the algebraic species are eliminated.
func (l *Laws) damping(i, k int) (fourth, second expr.Expr) {
	fourth, second = expr.Num(0), l.Coupling[i][i].Diffusion(k)
	for j, s := range l.Species {
		used, source, own := l.Coupling[i][j].Diffusion(k), &l.Coupling[j][i], &l.Coupling[j][j]
		switch {
		case !s.Algebraic:
		case !own.Diffusion(k).Is(0):
			second = second.Sub(used.Mul(source.Diffusion(k)).Div(own.Diffusion(k)))
		case own.Advection[k].Is(0) && !own.Reaction.Is(0):
			fourth = fourth.Add(used.Mul(source.Diffusion(k)).Div(own.Reaction))
			second = second.Sub(used.Mul(source.Reaction).Add(l.Coupling[i][j].Reaction.Mul(source.Diffusion(k))).Add(l.Coupling[i][j].Advection[k].Mul(source.Advection[k])).Div(own.Reaction))
		}
	}
	return fourth, second
}

// evolves reports whether all of these species have a time derivative.
func (l *Laws) evolves(species ...int) bool {
	return !slices.ContainsFunc(species, func(i int) bool { return l.Species[i].Algebraic })
}
