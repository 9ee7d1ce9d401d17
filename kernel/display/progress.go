package display

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rdlab-go/rdlab/kernel/internal/pipe"
)

const (
	firstFrame = 500 * time.Millisecond // quicker work shows nothing
	nextFrame  = 250 * time.Millisecond
)

type quietKey struct{}

// Quiet returns a context under which [StartProgress] shows nothing. Work that
// reports its own progress passes it to the solves it is made of.
func Quiet(ctx context.Context) context.Context { return context.WithValue(ctx, quietKey{}, true) }

// IsQuiet reports whether ctx derives from [Quiet], that is, whether the work
// is a part of some larger work.
func IsQuiet(ctx context.Context) bool { return ctx.Value(quietKey{}) != nil }

// A Progress reports on long work: as a bar and a loss curve in a notebook, as
// one line on a terminal, and not at all elsewhere. Its methods only record
// their arguments, so they may be called at every step. A nil Progress shows nothing.
type Progress struct {
	start    time.Time
	stop     context.CancelFunc
	finished chan struct{}

	mu    sync.Mutex
	state frame
}

// A frame is the state of the work at one moment.
type frame struct {
	title, status string
	fraction      float64
	losses        curve
	elapsed       time.Duration
	last          bool
}

// StartProgress begins a report, which appears once the work has taken half a
// second. Call [Progress.Done] when the work ends.
func StartProgress(ctx context.Context, title string) *Progress {
	switch {
	case IsQuiet(ctx):
		return nil
	case InNotebook():
		id := rand.Text() // GoNB remembers IDs from earlier cells
		return startProgress(ctx, title, func(f frame) {
			output := pipe.Output{DisplayID: id, Data: f.bundle()}
			if !f.last {
				f.last, f.title = true, f.title+", stopped"
				output.Metadata = map[string]any{pipe.Ending: f.bundle()}
			}
			send(output)
		})
	case stderrIsTerminal():
		return startProgress(ctx, title, drawLine)
	}
	return nil
}

func startProgress(ctx context.Context, title string, draw func(frame)) *Progress {
	ctx, stop := context.WithCancel(ctx)
	p := &Progress{start: time.Now(), stop: stop, finished: make(chan struct{}), state: frame{title: title}}
	go func() {
		defer close(p.finished)
		for wait := firstFrame; ; wait = nextFrame {
			select {
			case <-time.After(wait):
				draw(p.snapshot(false))
			case <-ctx.Done():
				if wait != firstFrame {
					draw(p.snapshot(true))
				}
				return
			}
		}
	}()
	return p
}

func (p *Progress) snapshot(last bool) frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.state
	f.losses, f.elapsed, f.last = f.losses.clone(), time.Since(p.start), last
	return f
}

// Update records the fraction of the work that is done, and a few words on its state.
func (p *Progress) Update(fraction float64, status string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.status = status
	if fraction >= 0 { // not NaN
		p.state.fraction = min(fraction, 1)
	}
}

// Loss adds a point to the loss curve. A step lower than the one before starts the curve afresh.
func (p *Progress) Loss(step int, loss float64) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.losses.add(step, loss)
}

// Done ends the report. A notebook keeps one line with the time taken.
func (p *Progress) Done() {
	if p != nil {
		p.stop()
		<-p.finished
	}
}

func (f frame) bundle() map[string]any {
	return map[string]any{"text/html": f.html(), "text/plain": f.text()}
}

func (f frame) text() string {
	if f.last {
		return fmt.Sprintf("%s: %.1f s", f.title, f.elapsed.Seconds())
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %.0f%%, %.0f s; %s", f.title, 100*f.fraction, f.elapsed.Seconds(), f.status), "; ")
}

func (f frame) html() string {
	text := html.EscapeString(f.text())
	if f.last {
		return `<div style="opacity:.6">` + text + `</div>`
	}
	return fmt.Sprintf(`<div><progress value="%.3f" style="width:200px;vertical-align:middle"></progress> %s</div>%s`,
		f.fraction, text, f.losses.svg())
}

// drawLine overwrites the terminal's current line, and leaves it empty at the end.
func drawLine(f frame) {
	text := f.text()
	if f.last {
		text = ""
	}
	fmt.Fprintf(os.Stderr, "\r\x1b[K%.79s", text)
}

var stderrIsTerminal = sync.OnceValue(func() bool {
	info, err := os.Stderr.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
})
