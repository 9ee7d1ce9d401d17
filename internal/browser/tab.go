package browser

import (
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/rdlab-go/rdlab/internal/testenv"
)

// A Tab is what a test can do in either browser: a [*Page] or a [*Firefox].
type Tab interface {
	Open(address string)
	Do(statements string)
	Wait(condition string)
	Click(element string)
	Press(Key)
}

// A Key is one of the keyboard's, by its code in each protocol.
type Key struct{ chromium, webDriver string }

// The keys that tests press.
var (
	Left  = Key{kb.ArrowLeft, "\ue012"}
	Up    = Key{kb.ArrowUp, "\ue013"}
	Right = Key{kb.ArrowRight, "\ue014"}
	Down  = Key{kb.ArrowDown, "\ue015"}
	Home  = Key{kb.Home, "\ue011"}
	End   = Key{kb.End, "\ue010"}
	Enter = Key{kb.Enter, "\ue006"}
)

// timeout limits each step, generously for a loaded machine.
const timeout = 2 * time.Minute

// executable returns the first of the programs that is on PATH.
func executable(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err == nil {
			return path
		}
	}
	testenv.Missing(t, names[0]+" on PATH")
	return ""
}

// awaited returns an expression that promises true once the statements have run.
func awaited(statements string) string {
	return "(async () => {" + statements + "\n})().then(() => true)"
}

// middleOf returns an expression that scrolls an element into view, and promises the pixel at its middle.
func middleOf(element string) string {
	return `(async e => {
		e.scrollIntoView({block: "center"});
		await new Promise(requestAnimationFrame);
		await new Promise(requestAnimationFrame);
		const {left, top, width, height} = e.getBoundingClientRect();
		return [left + width / 2, top + height / 2].map(Math.round) })(` + element + ")"
}
