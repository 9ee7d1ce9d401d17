//go:build !goexperiment.simd || !(amd64 || arm64 || wasm) || race

package lanes

import (
	"math"
	"unsafe"
)

// Width is the number of lanes.
const Width = 1

// Fused says whether MulAdd rounds once.
const Fused = false

// A Vec is a register. Its methods are those of archsimd's vectors.
type Vec struct{ v float64 }

// Supported reports whether the processor has the instructions of a [Vec].
const Supported = true

// Load returns the number so many bytes after p.
func Load(p unsafe.Pointer, at int) Vec { return *(*Vec)(unsafe.Add(p, at)) }

// Load returns c in a register.
func (c *Array) Load() Vec { return Vec{c[0]} }

// Store writes v so many bytes after p.
func Store(p unsafe.Pointer, at int, v Vec) { *(*Vec)(unsafe.Add(p, at)) = v }

// Splat returns v in every lane.
func Splat(v float64) Vec { return Vec{v} }

// Done ends a kernel.
func Done() {}

// Within reports whether every lane of v is strictly between those of lo and hi.
func Within(v, lo, hi Vec) bool { return lo.v < v.v && v.v < hi.v }

// Magnitude returns |v|, given -0 in every lane.
func Magnitude(v, _ Vec) Vec { return Vec{math.Abs(v.v)} }

// ShiftToExponent returns the numbers whose exponent fields are the low bits of v.
func ShiftToExponent(v Vec) Vec { return Vec{math.Float64frombits(math.Float64bits(v.v) << 52)} }

// Transpose copies count blocks, each transposed.
func Transpose(dst, src Blocks, count int) {
	for i := range count {
		Store(dst.First, i*dst.Next, Load(src.First, i*src.Next))
	}
}

func (x Vec) Add(y Vec) Vec       { return Vec{x.v + y.v} }
func (x Vec) Sub(y Vec) Vec       { return Vec{x.v - y.v} }
func (x Vec) Mul(y Vec) Vec       { return Vec{x.v * y.v} }
func (x Vec) Div(y Vec) Vec       { return Vec{x.v / y.v} }
func (x Vec) MulAdd(y, z Vec) Vec { return Vec{x.v*y.v + z.v} }
func (x Vec) Max(y Vec) Vec       { return Vec{max(x.v, y.v)} }
func (x Vec) Sqrt() Vec           { return Vec{math.Sqrt(x.v)} }
func (x Vec) Less(y Vec) bool     { return x.v < y.v }
func (x Vec) Equal(y Vec) bool    { return x.v == y.v }
func (x Vec) Masked(c bool) Vec   { return x.IfElse(c, Vec{}) }

func (x Vec) StoreArray(p *[Width]float64) { p[0] = x.v }

func (x Vec) IfElse(c bool, y Vec) Vec {
	if c {
		return x
	}
	return y
}
