package jupyter

import (
	"context"
	"errors"
	"strings"
)

func (s *server) execute(ctx context.Context, r *request) fields {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.interrupt.Store(&cancel)
	if !r.Silent {
		s.count++
	}
	cell := &Cell{server: s, request: r, count: s.count}
	cell.publish("execute_input", fields{"code": r.Code, "execution_count": s.count})
	err := s.kernel.Execute(ctx, r.Code, cell)
	if err == nil {
		return fields{"status": "ok", "execution_count": s.count, "user_expressions": fields{}, "payload": []fields{}}
	}
	name, lines := "error", strings.Split(err.Error(), "\n")
	if errors.Is(err, context.Canceled) {
		name, lines = "interrupted", []string{"interrupted"}
	}
	failure := fields{"ename": name, "evalue": lines[0], "traceback": lines}
	cell.publish("error", failure)
	failure["status"], failure["execution_count"] = "error", s.count
	return failure
}

// answer returns the reply to a request that runs no code, or nil if it is of a kind that gets none.
func (s *server) answer(r *request) fields {
	cursor := min(max(r.Cursor, 0), len([]rune(r.Code)))
	switch r.kind {
	case "complete_request":
		start, matches := s.kernel.Complete(r.Code, cursor)
		return fields{
			"status": "ok", "matches": append([]string{}, matches...), "cursor_start": start, "cursor_end": cursor,
			"metadata": fields{},
		}
	case "inspect_request":
		help := s.kernel.Inspect(r.Code, cursor)
		return fields{"status": "ok", "found": help != "", "data": Bundle{"text/plain": help}, "metadata": fields{}}
	case "is_complete_request":
		if s.kernel.IsWhole(r.Code) {
			return fields{"status": "complete"}
		}
		return fields{"status": "incomplete", "indent": "  "}
	case "history_request":
		return fields{"status": "ok", "history": []string{}}
	case "comm_info_request":
		return fields{"status": "ok", "comms": fields{}}
	}
	return s.answerAtOnce(r)
}

// answerAtOnce is answer for the requests that need nothing of the kernel, and so may come while it is busy.
func (s *server) answerAtOnce(r *request) fields {
	switch l := s.language; r.kind {
	case "kernel_info_request":
		return fields{
			"status": "ok", "protocol_version": protocolVersion, "banner": l.Name + " " + l.Version,
			"implementation": l.Name, "implementation_version": l.Version, "help_links": []fields{},
			"language_info": fields{
				"name": l.Name, "version": l.Version, "file_extension": l.Extension, "mimetype": "text/plain",
				"codemirror_mode": "python", "pygments_lexer": "python", // the nearest that editors know
			},
		}
	case "interrupt_request":
		s.interruptCell()
		return fields{"status": "ok"}
	case "shutdown_request":
		return fields{"status": "ok", "restart": r.Restart}
	}
	return nil
}
