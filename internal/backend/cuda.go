//go:build (xla || cuda) && linux

package backend

import (
	"strings"

	"github.com/gomlx/compute"
	_ "github.com/gomlx/compute-cuda" // registers the backend
)

func init() {
	openers["cuda"] = func(config string) (compute.Backend, error) {
		return compute.NewWithConfig("cuda:" + strings.TrimPrefix(config+",notf32", ","))
	}
}
