package kernel

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel/notebook"
)

// TestMain lets the test program be the kernel too.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if err := Serve(ctx, Config{Kind: Kind(os.Args[2]), Source: os.Args[3], PlainErrors: true}, os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

func testSpec(t *testing.T, kind Kind) Spec {
	t.Helper()
	if _, _, err := Choose(string(kind)); err != nil {
		t.Skip("not run under GoNB: ", err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Spec{Kind: kind, Argv: []string{self, "serve", string(kind), testenv.Root(t)}}
}

// start starts a kernel that has no network.
func start(t *testing.T, kind Kind, env ...string) *Client {
	t.Helper()
	c, err := Start(t.Context(), testSpec(t, kind), t.TempDir(), append([]string{"GOPROXY=off"}, env...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

// mustRun runs a cell that should succeed.
func mustRun(t *testing.T, c *Client, code string) notebook.Outputs {
	t.Helper()
	outputs, err := c.Execute(t.Context(), code)
	if err != nil {
		t.Fatalf("%s\nfailed: %v", code, err)
	}
	return outputs
}

// mustFail runs a cell that should fail, and returns the message.
func mustFail(t *testing.T, c *Client, code string) string {
	t.Helper()
	_, err := c.Execute(t.Context(), code)
	if _, ok := errors.AsType[*CellError](err); !ok {
		t.Fatalf("%s\nreturned %v, not a cell's error", code, err)
	}
	return err.Error()
}
