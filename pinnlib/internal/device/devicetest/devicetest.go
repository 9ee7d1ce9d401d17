// Package devicetest finds a compiled backend for the parity tests.
package devicetest

import (
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/pinnlib/internal/device"
)

// XLA returns the backend that GOMLX_BACKEND names, or else the first installed
// plugin. Without either it skips the test.
func XLA(t *testing.T) *device.Device {
	t.Helper()
	name := device.Resolve("")
	if name == "go" {
		plugins := device.Plugins()
		if len(plugins) == 0 {
			testenv.Missing(t, "an XLA plugin (rdlab-xla install-plugin cpu)")
		}
		name = "xla:" + plugins[0]
	}
	d, err := device.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Release)
	return d
}
