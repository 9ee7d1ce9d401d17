//go:build xla

package backend

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestXLAFindsTheToolkitOfJAX(t *testing.T) {
	packages := t.TempDir()
	for _, folder := range []string{"cu13", "cuda_nvcc", "cublas"} {
		if err := os.MkdirAll(filepath.Join(packages, "nvidia", folder), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for folder, want := range map[string]string{
		"xla_cuda13": filepath.Join(packages, "nvidia", "cu13"), "xla_cuda12": filepath.Join(packages, "nvidia", "cuda_nvcc"), "other": "",
	} {
		if got := jaxToolkit(filepath.Join(packages, "jax_plugins", folder, "xla_cuda_plugin.so")); got != want {
			t.Errorf("%s: got %q, want %q", folder, got, want)
		}
	}
}

// go-xla reads its search path as the program starts, so the test runs itself again.
func TestXLAPluginThatWillNotLoad(t *testing.T) {
	const name = "pjrt_c_api_broken_plugin.so"
	path := filepath.Join(os.Getenv("PJRT_PLUGIN_LIBRARY_PATH"), name)
	if _, err := os.Stat(path); err == nil {
		if _, err := Plugins(); !errors.Is(err, errBrokenPlugin) {
			t.Errorf("listing gave %v", err)
		}
		if err := Check("xla:broken"); !errors.Is(err, errBrokenPlugin) {
			t.Errorf("opening by name gave %v", err)
		}
		if err := Check("xla:" + path); err == nil {
			t.Error("it opened by its path")
		}
		return
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, name), []byte("a download that broke off"), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "PJRT_PLUGIN_LIBRARY_PATH="+folder)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
