package jupyter

import (
	"crypto/rand"
	"io"
)

// A Bundle is one value in several forms, by MIME type. Pictures are in base 64.
type Bundle map[string]string

// A Cell is where the output of one piece of code goes.
type Cell struct {
	server   *server
	request  *request
	count    int
	progress string // the ID of the display that shows it, once there is one
}

func (c *Cell) publish(kind string, content fields) {
	if !c.request.Silent {
		c.server.publish(c.request, kind, content)
	}
}

// Stream returns the writer of "stdout" or "stderr".
func (c *Cell) Stream(name string) io.Writer { return stream{c, name} }

type stream struct {
	cell *Cell
	name string
}

func (s stream) Write(text []byte) (int, error) {
	s.cell.publish("stream", fields{"name": s.name, "text": string(text)})
	return len(text), nil
}

// Show shows a value.
func (c *Cell) Show(value Bundle) {
	c.publish("execute_result", fields{"execution_count": c.count, "data": value, "metadata": fields{}})
}

// Progress shows a line in place of the one before. An empty one takes it away.
func (c *Cell) Progress(line string) {
	kind := "update_display_data"
	if c.progress == "" {
		kind, c.progress = "display_data", rand.Text()
	}
	c.publish(kind, fields{
		"data": Bundle{"text/plain": line}, "metadata": fields{}, "transient": fields{"display_id": c.progress},
	})
}
