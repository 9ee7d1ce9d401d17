//go:build goexperiment.simd

package vector

import "simd/archsimd"

// leave ends a kernel. The compiler's scalar code is SSE, which some processors
// run slowly while the upper halves of the registers are in use.
func leave() {
	if archsimd.X86.AVX() {
		archsimd.ClearAVXUpperBits()
	}
}
