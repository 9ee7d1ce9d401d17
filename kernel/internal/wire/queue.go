package wire

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/transport"
)

// zmq4 writes to a socket's peers in turn, so one that stops reading would hold up
// all. Under these transports each peer has a queue of its own, as with libzmq.
const queuedPrefix = "queued+"

func init() {
	zmq4.RegisterTransport(queuedPrefix+"tcp", queuedTransport{transport.New("tcp")})
	zmq4.RegisterTransport(queuedPrefix+"ipc", queuedTransport{transport.New("unix")})
}

const (
	// maxBacklog is more than one cell may show. A peer that falls further behind is dropped, and may connect again.
	maxBacklog = 512 << 20
	// linger is how long a peer has to take the last messages of a socket that closes.
	linger = time.Second
)

// Serve binds the channel's socket to an endpoint.
func (c Channel) Serve(endpoint string) error { return c.Listen(queuedPrefix + endpoint) }

type queuedTransport struct{ transport.Transport }

func (t queuedTransport) Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := t.Transport.Listen(ctx, address)
	return queuedListener{listener}, err
}

type queuedListener struct{ net.Listener }

func (l queuedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &queuedConn{Conn: conn}
	c.idle.L = &c.mu
	return c, nil
}

// A queuedConn is a connection whose Write does not wait for the peer.
type queuedConn struct {
	net.Conn

	mu      sync.Mutex
	backlog []byte
	writing bool
	idle    sync.Cond // signals the end of writing
}

func (c *queuedConn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.backlog) > maxBacklog {
		c.Conn.Close()
		return 0, errors.New("the peer has stopped reading")
	}
	c.backlog = append(c.backlog, data...)
	if !c.writing {
		c.writing = true
		go c.drain()
	}
	return len(data), nil
}

func (c *queuedConn) drain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.backlog) > 0 {
		data := c.backlog
		c.backlog = nil
		c.mu.Unlock()
		c.Conn.Write(data) // the socket learns of a broken connection by reading
		c.mu.Lock()
	}
	c.writing = false
	c.idle.Broadcast()
}

func (c *queuedConn) Close() error {
	c.SetWriteDeadline(time.Now().Add(linger))
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.writing {
		c.idle.Wait()
	}
	return c.Conn.Close()
}
