//go:build goexperiment.simd && !race

package fft

import "unsafe"

// These are the kernels of butterfly.go in assembly. The compiler spends four times
// as many instructions on them, and spills twiddle factors with SSE moves, each of
// which stalls some processors for hundreds of cycles.

//go:noescape
func first4(buffer unsafe.Pointer, to []int, src strip, leg int)

//go:noescape
func first8(buffer unsafe.Pointer, to []int, src strip, leg int)

//go:noescape
func radix3(dst strip, src unsafe.Pointer, n, span int, twiddles []twiddle)

//go:noescape
func radix4(dst strip, src unsafe.Pointer, n, span int, twiddles []twiddle)

//go:noescape
func radix5(dst strip, src unsafe.Pointer, n, span int, twiddles []twiddle)
