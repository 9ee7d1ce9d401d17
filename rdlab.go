// Package rdlab holds the module's own source and notebooks, so that an
// installed rdlab program can build cells without a checkout.
//
// The library is in the packages below: pde states a problem; fdm and pinnlib
// solve it; chart shows solutions; fit and study build on them; kernel runs Go
// cells in Jupyter.
package rdlab

import (
	"embed"
	"io/fs"
)

// Source holds go.mod, go.sum and all the packages that a cell may import.
//
//go:embed go.mod go.sum internal kernel pde chart fdm pinnlib fit study
var Source embed.FS

//go:embed notebooks
var notebooks embed.FS

// Notebooks returns the notebooks, with the data they read.
func Notebooks() fs.FS {
	files, _ := fs.Sub(notebooks, "notebooks") // fails only for an invalid name
	return files
}
