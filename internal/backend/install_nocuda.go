//go:build xla && !(linux && amd64)

package backend

import "errors"

func installCUDA() error { return errors.New("the stock CUDA plugin exists only for Linux on x86-64") }
