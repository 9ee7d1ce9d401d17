package backend

import (
	"runtime/debug"
	"slices"
	"strings"
)

// HasSIMD reports whether this program was built with GOEXPERIMENT=simd, without
// which the go backend is several times slower.
func HasSIMD() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "GOEXPERIMENT" && slices.Contains(strings.Split(s.Value, ","), "simd")
	})
}
