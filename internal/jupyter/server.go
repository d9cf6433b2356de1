// Package jupyter speaks Jupyter's messaging protocol, version 5.3, for a [Kernel].
package jupyter

import (
	"context"
	"crypto/rand"
	"errors"
	"log"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"
)

// A Kernel runs the code of a notebook. Its methods are called one at a time, and cursors count code points.
type Kernel interface {
	Execute(ctx context.Context, code string, cell *Cell) error
	// Complete returns what could replace the code from start to the cursor.
	Complete(code string, cursor int) (start int, matches []string)
	// Inspect returns help on what is at the cursor, or "".
	Inspect(code string, cursor int) string
	// IsWhole reports whether code can run as it is, or needs another line.
	IsWhole(code string) bool
}

// Language describes what a kernel runs.
type Language struct{ Name, Version, Extension string }

type server struct {
	kernel   Kernel
	language Language
	codec    codec
	iopub    zmq4.Socket
	sending  sync.Mutex
	stop     context.CancelFunc

	count     int                                // of the cells run so far
	interrupt atomic.Pointer[context.CancelFunc] // ends the cell under way
}

// Serve answers the client that wrote the connection file, until that asks for a shutdown or ctx ends.
func Serve(ctx context.Context, connectionFile string, language Language, kernel Kernel) error {
	c, err := readConnection(connectionFile)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	shell, control, stdin := zmq4.NewRouter(ctx), zmq4.NewRouter(ctx), zmq4.NewRouter(ctx)
	iopub, heartbeat := zmq4.NewPub(ctx), zmq4.NewRep(ctx)
	ports := []int{c.Shell, c.Control, c.Stdin, c.IOPub, c.Heartbeat}
	for i, socket := range []zmq4.Socket{shell, control, stdin, iopub, heartbeat} {
		if err := socket.Listen(c.endpoint(ports[i])); err != nil {
			return err
		}
		defer socket.Close() //nolint:errcheck // nothing is left to do about it
	}
	s := &server{kernel: kernel, language: language, iopub: iopub, stop: stop}
	s.codec.key, s.codec.session = []byte(c.Key), rand.Text()
	go echo(ctx, heartbeat)
	go s.serveControl(ctx, control)
	s.serveShell(ctx, shell)
	return nil
}

func echo(ctx context.Context, heartbeat zmq4.Socket) {
	for ctx.Err() == nil {
		if ping, err := heartbeat.Recv(); err == nil {
			_ = heartbeat.Send(ping) // a client that has left needs no answer
		}
	}
}

// requests returns the signed requests that come to a socket, until ctx ends.
func (s *server) requests(ctx context.Context, socket zmq4.Socket) <-chan *request {
	const longestQueue = 1 << 12
	queue := make(chan *request, longestQueue)
	go func() {
		defer close(queue)
		for ctx.Err() == nil {
			message, err := socket.Recv()
			if err != nil { // a client has left
				continue
			}
			if r, err := s.codec.decode(message.Frames); err != nil {
				log.Print(err)
			} else {
				queue <- r
			}
		}
	}()
	return queue
}

// serveControl answers what must not wait for a cell. Some clients interrupt by a signal.
func (s *server) serveControl(ctx context.Context, control zmq4.Socket) {
	signals, queue := make(chan os.Signal, 1), s.requests(ctx, control)
	signal.Notify(signals, os.Interrupt)
	defer signal.Stop(signals)
	for {
		select {
		case <-signals:
			s.interruptCell()
		case r, open := <-queue:
			if !open {
				return
			}
			s.respond(control, r, func() fields { return s.answerAtOnce(r) })
		}
	}
}

func (s *server) interruptCell() {
	if cancel := s.interrupt.Load(); cancel != nil {
		(*cancel)()
	}
}

func (s *server) serveShell(ctx context.Context, shell zmq4.Socket) {
	queue := s.requests(ctx, shell)
	abandoned := 0 // the requests that were waiting when a cell failed
	for r := range queue {
		isAbandoned := abandoned > 0
		abandoned = max(abandoned-1, 0)
		s.respond(shell, r, func() fields {
			switch {
			case r.kind != "execute_request":
				return s.answer(r)
			case isAbandoned:
				return fields{"status": "aborted", "execution_count": s.count}
			}
			reply := s.execute(ctx, r)
			if reply["status"] != "ok" && r.StopOnError {
				time.Sleep(queueDelay)
				abandoned = len(queue)
			}
			return reply
		})
	}
}

// queueDelay lets the cells that were sent along with a failing one arrive, so that they are dropped with it.
const queueDelay = 50 * time.Millisecond

// respond replies to r with what answer gives, unless that is nil, and shows the kernel as busy meanwhile.
func (s *server) respond(socket zmq4.Socket, r *request, answer func() fields) {
	s.publish(r, "status", fields{"execution_state": "busy"})
	if reply := answer(); reply != nil {
		s.send(socket, r.route, r, strings.TrimSuffix(r.kind, "_request")+"_reply", reply)
	}
	s.publish(r, "status", fields{"execution_state": "idle"})
	if r.kind == "shutdown_request" {
		s.stop()
	}
}

func (s *server) publish(parent *request, kind string, content fields) {
	s.send(s.iopub, [][]byte{[]byte(kind)}, parent, kind, content)
}

func (s *server) send(socket zmq4.Socket, route [][]byte, parent *request, kind string, content fields) {
	frames, err := s.codec.encode(route, parent, kind, content)
	s.sending.Lock()
	defer s.sending.Unlock()
	if err == nil {
		err = socket.SendMulti(zmq4.NewMsgFrom(frames...))
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		log.Print(err)
	}
}
