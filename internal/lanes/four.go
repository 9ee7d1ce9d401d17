//go:build goexperiment.simd && amd64 && !race

package lanes

import (
	"simd/archsimd"
	"unsafe"
)

// Width is the number of lanes.
const Width = 4

// Fused says whether MulAdd rounds once.
const Fused = true

// A Vec is a register.
type Vec = archsimd.Float64x4

// Supported reports whether the processor has the instructions of a [Vec].
var Supported = archsimd.X86.AVX2() && archsimd.X86.FMA()

// Load returns the numbers that start so many bytes after p.
func Load(p unsafe.Pointer, at int) Vec {
	return archsimd.LoadFloat64x4Array((*[Width]float64)(unsafe.Add(p, at)))
}

// Load returns c in a register.
func (c *Array) Load() Vec { return archsimd.LoadFloat64x4Array((*[Width]float64)(c)) }

// Store writes v so many bytes after p.
func Store(p unsafe.Pointer, at int, v Vec) { v.StoreArray((*[Width]float64)(unsafe.Add(p, at))) }

// Splat returns v in every lane.
func Splat(v float64) Vec { return archsimd.BroadcastFloat64x4(v) }

// Done clears the upper halves of the registers, without which some processors
// run the compiler's scalar code slowly.
func Done() { archsimd.ClearAVXUpperBits() }

// Within reports whether every lane of v is strictly between those of lo and hi.
func Within(v, lo, hi Vec) bool { return v.Greater(lo).And(v.Less(hi)).ToBits() == 1<<Width-1 }

// Magnitude returns |v|, given -0 in every lane.
func Magnitude(v, signs Vec) Vec { return v.ToBits().AndNot(signs.ToBits()).BitsToFloat64() }

// ShiftToExponent returns the numbers whose exponent fields are the low bits of v.
func ShiftToExponent(v Vec) Vec { return v.ToBits().ShiftAllLeft(52).BitsToFloat64() }

// Transpose copies count blocks, each transposed.
func Transpose(dst, src Blocks, count int) {
	for i := range count {
		p, q := unsafe.Add(src.First, i*src.Next), unsafe.Add(dst.First, i*dst.Next)
		a, b, c, d := Load(p, 0), Load(p, src.Row), Load(p, 2*src.Row), Load(p, 3*src.Row)
		evenAB, oddAB := a.ConcatPermuteScalarsGrouped(0, 2, b), a.ConcatPermuteScalarsGrouped(1, 3, b)
		evenCD, oddCD := c.ConcatPermuteScalarsGrouped(0, 2, d), c.ConcatPermuteScalarsGrouped(1, 3, d)
		Store(q, 0, evenAB.ConcatPermute128Scalars(0, 2, evenCD))
		Store(q, dst.Row, oddAB.ConcatPermute128Scalars(0, 2, oddCD))
		Store(q, 2*dst.Row, evenAB.ConcatPermute128Scalars(1, 3, evenCD))
		Store(q, 3*dst.Row, oddAB.ConcatPermute128Scalars(1, 3, oddCD))
	}
	Done()
}
