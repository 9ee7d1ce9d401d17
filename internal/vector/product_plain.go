//go:build !goexperiment.simd || !amd64 || race

package vector

func subProductWide(_, _, _ *Matrix, _, _, _ int) int                { return 0 }
func subRowsWide(_, _ []float64, _ int, _ []float64, _, _ int) bool  { return false }
func subDotsWide(_, _, _ []float64) bool                             { return false }
func addBlockWide(_ []float64, _ int, _ []float64, _, _, _ int) bool { return false }
