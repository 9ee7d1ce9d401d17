package study

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rdlab-go/rdlab/internal/backend"
)

// An Origin says what computed a record. It holds no folder or host name, so
// that results can be published.
type Origin struct {
	Backend string
	Machine string
	Workers int    // batches that ran side by side in the process
	Commit  string `json:",omitzero"` // of the program, if it was built from a repository
	Command string `json:",omitzero"`
}

func newOrigin(o Options) Origin {
	origin := Origin{Backend: backend.PublicName(o.Backend), Machine: processor(), Workers: o.Workers, Commit: commit(), Command: o.Command}
	if strings.Contains(origin.Backend, "cuda") {
		origin.Machine = graphicsCard() + ", " + origin.Machine
	}
	return origin
}

func processor() string {
	name := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // Linux only
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		name = string(match[1])
	}
	return fmt.Sprintf("%d cores of %s", runtime.NumCPU(), name)
}

func graphicsCard() string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	names, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=name", "--format=csv,noheader").Output()
	if err != nil {
		return "unnamed GPU"
	}
	name, _, _ := strings.Cut(string(names), "\n")
	return name
}

func commit() (revision string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, s := range info.Settings {
		switch {
		case s.Key == "vcs.revision":
			revision = fmt.Sprintf("%.12s", s.Value) + revision
		case s.Key == "vcs.modified" && s.Value == "true":
			revision += " with edits"
		}
	}
	return revision
}
