package pinnlib

import (
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pinnlib/internal/device"
)

// HasSIMD reports whether this program was built with GOEXPERIMENT=simd.
func HasSIMD() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "GOEXPERIMENT" && slices.Contains(strings.Split(s.Value, ","), "simd")
	})
}

var warnWithoutSIMD = sync.OnceFunc(func() {
	if !HasSIMD() {
		display.Warn("This program was built without GOEXPERIMENT=simd, so networks train several times slower.")
	}
})

// Linked reports whether this program has the backend "xla" or "cuda". The build
// tag xla links both, and the tag cuda only the second, which needs no cgo.
func Linked(kind string) bool { return device.Linked(kind) }

// Plugins returns the names of the installed XLA plugins, such as "cpu" for the backend "xla:cpu".
func Plugins() []string { return device.Plugins() }

// InstallPlugin downloads the stock XLA plugin "cpu" or "cuda" through go-xla's
// installer. Nothing else in this package downloads anything.
func InstallPlugin(name string) error { return device.InstallPlugin(name) }

// Backend returns the backend that an Options.Backend of name selects.
func Backend(name string) string { return device.Resolve(name) }

// PublicBackend returns a backend's name as results record it: without a plugin's folder.
func PublicBackend(name string) string {
	if kind, plugin, ok := strings.Cut(name, ":"); ok {
		return kind + ":" + filepath.Base(plugin)
	}
	return name
}

// CheckBackend opens the backend that name selects, and says why if it cannot.
func CheckBackend(name string) error {
	d, err := device.Open(name)
	if err == nil {
		d.Release()
	}
	return err
}
