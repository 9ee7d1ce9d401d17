//go:build !goexperiment.simd || !amd64 || race

package vector

// Without SIMD, the vectorised twins leave everything to the plain loops. So they
// do under the race detector, whose checks would slow them a hundredfold.

func mulAdd(a, b, c float64) float64 { return a*b + c }

func sumWide([]float64, float64, []Term) int                       { return 0 }
func mulWide(_, _, _ []float64) int                                { return 0 }
func mul3Wide(_, _, _, _ []float64) int                            { return 0 }
func divWide(_, _, _ []float64) int                                { return 0 }
func sqrtWide(_, _ []float64) int                                  { return 0 }
func expWide(_, _ []float64) int                                   { return 0 }
func selectWide(_, _, _, _ []float64) int                          { return 0 }
func lessWide(_, _, _ []float64) int                               { return 0 }
func maxAbsWide([]float64) (float64, int)                          { return 0, 0 }
func relativeSquaresWide(_, _ []float64, _ float64) (float64, int) { return 0, 0 }
func stencilWide(_, _ []float64, _ int, _ []Pair, _ float64) int   { return 0 }
