// Package lanes gives the processor's vector register one name, so that a kernel
// is written once for amd64 (AVX2), arm64 (Neon) and WebAssembly. Elsewhere,
// without GOEXPERIMENT=simd, and under the race detector, whose checks would slow
// vector code a hundredfold, a register is one number.
//
// It rests on simd/archsimd, since the portable simd package has no shuffles and
// costs several no-ops for each operation.
//
// A kernel addresses memory in bytes, which saves two instructions a turn. It runs
// only if [Supported], does no scalar arithmetic in floating point between its first
// vector instruction and its end, and ends with [Done].
package lanes

import "unsafe"

// Bytes is the size of a [Vec].
const Bytes = 8 * Width

// Address returns the address of s, and panics unless it holds n numbers.
func Address(s []float64, n int) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(s[:n:len(s)]))
}

// A Array is the contents of a register, in memory.
type Array [Width]float64

// Repeat returns v in every lane.
func Repeat(v float64) (c Array) {
	for i := range c {
		c[i] = v
	}
	return c
}

// Store sets the lanes of c to those of v, for scalar code to read after [Done].
func (c *Array) Store(v Vec) { v.StoreArray((*[Width]float64)(c)) }

// Sum adds up the lanes.
func (c *Array) Sum() (sum float64) {
	for _, v := range c {
		sum += v
	}
	return sum
}

// Blocks locates a series of square blocks of Width rows, by distances in bytes.
type Blocks struct {
	First     unsafe.Pointer
	Row, Next int
}
