//go:build goexperiment.simd && amd64 && !race

package vector

import (
	"simd/archsimd"
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// The products are tiled for the sixteen registers of AVX2, each of which holds a quad.
type quad = [4]float64

const quadBytes = 32

var wide = lanes.Supported

func load(p unsafe.Pointer, i int) archsimd.Float64x4 {
	return archsimd.LoadFloat64x4Array((*quad)(unsafe.Add(p, i)))
}
