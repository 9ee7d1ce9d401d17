// Package browser drives headless Chromium and Firefox for tests. A test fails if
// its page in Chromium logs an error, throws, or asks for anything beyond this machine.
package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// A Page is one tab of a browser that lives as long as its test.
type Page struct {
	// Context is for chromedp calls that Page does not wrap.
	Context context.Context
	// Timeout limits each step. It starts at two minutes.
	Timeout time.Duration

	t      testing.TB
	mu     sync.Mutex
	faults []string
}

// New starts the Chromium that is on PATH, or skips the test if there is none.
func New(t testing.TB) *Page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(executable(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.WindowSize(1100, 900),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("enable-unsafe-swiftshader", true), // WebGL without a GPU
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses root otherwise
	}
	p := &Page{t: t, Timeout: timeout}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(p.watchRequests))
	p.Context = ctx
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		for _, fault := range p.Faults() {
			t.Error("browser:", fault)
		}
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal("starting Chromium:", err)
	}
	messages := chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleError || m.IsException()) {
				p.fault(fmt.Sprintf("%s (%.200s)", m, m.URL))
			}
		}
	}()
	return p
}

func (p *Page) watchRequests(event any) {
	var address string
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		address = e.Request.URL
	case *network.EventWebSocketCreated:
		address = e.URL
	}
	if u, err := url.Parse(address); err == nil && !slices.Contains([]string{"", "127.0.0.1", "localhost"}, u.Hostname()) {
		p.fault("outside request to " + address)
	}
}

func (p *Page) fault(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, text)
}

// Faults returns the console errors and outside requests since the last call.
// Any that are never collected fail the test when it ends.
func (p *Page) Faults() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults := p.faults
	p.faults = nil
	return faults
}

// Run performs a chromedp action, and ends the test if it fails.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, p.Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatal("browser:", err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, awaited if it is a promise.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return Run(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Do runs JavaScript statements, which may use await.
func (p *Page) Do(statements string) {
	p.t.Helper()
	Eval[bool](p, awaited(statements))
}

// Open loads an address: a server on loopback, or a file:// URL.
func (p *Page) Open(address string) {
	p.t.Helper()
	Run(p, chromedp.Navigate(address))
}

// Load shows an HTML document, served on loopback.
func (p *Page) Load(document []byte) {
	p.t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Write(document)
	}))
	p.t.Cleanup(server.Close)
	p.Open(server.URL)
}

// Wait returns once a JavaScript expression is truthy.
func (p *Page) Wait(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(p.Timeout); !Eval[bool](p, "!!("+condition+")"); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Screenshot("timeout")
			p.t.Fatalf("browser: still false after %v: %s", p.Timeout, condition)
		}
	}
}

// Click clicks the middle of the element that a JavaScript expression gives.
func (p *Page) Click(element string) {
	p.t.Helper()
	at := Eval[[]float64](p, middleOf(element))
	Run(p, chromedp.MouseClickXY(at[0], at[1]))
}

// Press types a key.
func (p *Page) Press(key Key) {
	p.t.Helper()
	Run(p, chromedp.KeyEvent(key.chromium))
}

// Dark makes the browser prefer the dark colour scheme, or the light one.
func (p *Page) Dark(dark bool) {
	p.t.Helper()
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	params := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}}
	if _, err := chromedp.Call(p.Context, emulation.SetEmulatedMedia, params); err != nil {
		p.t.Fatal("browser:", err)
	}
}

// Screenshot saves the whole page as name.png in the folder that the variable
// RDLAB_SCREENSHOTS names. Without the variable it does nothing.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	dir := os.Getenv("RDLAB_SCREENSHOTS")
	if dir == "" {
		return
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, name+".png"), Run(p, chromedp.FullScreenshot(100)), 0o644); err != nil {
		p.t.Fatal(err)
	}
}
