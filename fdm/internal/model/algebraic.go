package model

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// partners returns the algebraic species through which species i has a derivative of
// third or fourth order along axis k: each is given by i's second derivative, and is differentiated in turn.
func (l *Laws) partners(i, k int) (partners []int) {
	for j, s := range l.Species {
		used := &l.Coupling[i][j]
		if j != i && s.Algebraic && l.Coupling[j][j].Diffusion(k).Is(0) && !l.Coupling[j][i].Diffusion(k).Is(0) && !(used.Diffusion(k).Is(0) && used.Advection[k].Is(0)) {
			partners = append(partners, j)
		}
	}
	return partners
}

// leadingDamping returns a formula that is negative where the shortest waves of species i
// along axis k grow, once the algebraic species are eliminated: the factor of -u_xxxx, or else that of u_xx.
func (l *Laws) leadingDamping(i, k int) expr.Expr {
	fourth, second := expr.Num(0), l.Coupling[i][i].Diffusion(k)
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
	if fourth.Is(0) {
		return second
	}
	return fourth
}

// evolves reports whether all of these species have a time derivative.
func (l *Laws) evolves(species ...int) bool {
	return !slices.ContainsFunc(species, func(i int) bool { return l.Species[i].Algebraic })
}
