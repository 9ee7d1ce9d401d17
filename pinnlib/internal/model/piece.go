package model

import (
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A Piece is a model with its weights: a solution over one window of time.
type Piece struct {
	Model   *Model
	Weights []float64
}

// Eval returns the species at the points.
func (p *Piece) Eval(points pde.Points) [][]float64 {
	return p.Model.values().Eval(p.Weights, p.Model.coordinates(points))
}

// Residual returns u_t minus the right side at the points, for each species.
func (p *Piece) Residual(points pde.Points) [][]float64 {
	return p.Model.residuals().Eval(p.Weights, p.Model.coordinates(points))
}

// Pieces are a solution over consecutive windows.
type Pieces []*Piece

// Last returns the piece of the last window.
func (ps Pieces) Last() *Piece { return ps[len(ps)-1] }

// Eval is [Piece.Eval] over all windows.
func (ps Pieces) Eval(points pde.Points) [][]float64 { return ps.piecewise(points, (*Piece).Eval) }

// Residual is [Piece.Residual] over all windows.
func (ps Pieces) Residual(points pde.Points) [][]float64 {
	return ps.piecewise(points, (*Piece).Residual)
}

// piecewise sends each point to the piece whose window holds it.
func (ps Pieces) piecewise(points pde.Points, eval func(*Piece, pde.Points) [][]float64) [][]float64 {
	if len(ps) == 1 {
		return eval(ps[0], points)
	}
	held := make([][]int, len(ps))
	for i, t := range points.Column(expr.T) {
		k := 0
		for k < len(ps)-1 && t > ps[k].Model.window.Max {
			k++
		}
		held[k] = append(held[k], i)
	}
	values := make([][]float64, len(ps[0].Model.problem.Species))
	for species := range values {
		values[species] = make([]float64, points.Len())
	}
	for k, indices := range held {
		for species, column := range eval(ps[k], points.Pick(indices)) {
			for j, i := range indices {
				values[species][i] = column[j]
			}
		}
	}
	return values
}
