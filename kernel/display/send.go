package display

import (
	"encoding/gob"
	"fmt"
	"os"
	"sync"

	"github.com/rdlab-go/rdlab/kernel/internal/pipe"
)

// A link is the connection to the kernel. A process must have only one: the
// kernel stops reading at the first end of file or repeated type definition.
type link struct {
	mu     sync.Mutex
	out    *gob.Encoder
	back   *gob.Decoder
	serial int
}

var connect = sync.OnceValues(func() (*link, error) {
	pipe.Register()
	out, err := os.OpenFile(os.Getenv(pipe.ToKernel), os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	back, err := os.Open(os.Getenv(pipe.FromKernel))
	if err != nil {
		return nil, err
	}
	return &link{out: gob.NewEncoder(out), back: gob.NewDecoder(back)}, nil
})

func send(output pipe.Output) {
	l, err := connect()
	if err == nil {
		err = l.send(output)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "display: an output was lost:", err)
	}
}

// send returns once the kernel has published the output. GoNB discards what it
// has not read when the program ends, and a program may end at any time.
func (l *link) send(output pipe.Output) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.out.Encode(output); err != nil {
		return err
	}
	l.serial++
	request := pipe.Value{Address: pipe.Sync, Value: l.serial}
	if err := l.out.Encode(pipe.Output{Data: map[string]any{pipe.ValueType: request}}); err != nil {
		return err
	}
	for {
		var reply pipe.Value
		if err := l.back.Decode(&reply); err != nil {
			return err
		}
		if reply.Address == pipe.SyncAck && reply.Value == l.serial {
			return nil
		}
	}
}
