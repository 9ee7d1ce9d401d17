package browser

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
)

func TestErrorsOfAPageAreFaults(t *testing.T) {
	p := New(t)
	p.Load([]byte(`<p id=a>text</p><script>console.log("fine"); console.error("logged"); throw Error("thrown")</script>`))
	p.Wait(`document.getElementById("a")`)
	p.Dark(true)
	p.Do(`a.textContent = await matchMedia("(prefers-color-scheme: dark)").matches`)
	if got := Eval[string](p, `a.textContent`); got != "true" {
		t.Errorf("dark scheme: %s", got)
	}
	var faults []string
	for deadline := time.Now().Add(p.Timeout); len(faults) < 2 && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		faults = append(faults, p.Faults()...)
	}
	if len(faults) != 2 || !strings.Contains(faults[0], "logged") || !strings.Contains(faults[1], "thrown") {
		t.Errorf("faults: %q", faults)
	}
}

// The events are made up: nothing is sent anywhere.
func TestOutsideRequestsAreFaults(t *testing.T) {
	for address, want := range map[string]int{
		"http://127.0.0.1:8888/lab": 0, "data:image/png;base64,AA==": 0, "file:///a.html": 0,
		"https://cdn.invalid/echarts.js": 1,
	} {
		var p Page
		p.watchRequests(&network.EventRequestWillBeSent{Request: &network.Request{URL: address}})
		if got := len(p.Faults()); got != want {
			t.Errorf("%s: %d faults, want %d", address, got, want)
		}
	}
}
