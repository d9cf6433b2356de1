package jupyter

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	protocolVersion = "5.3"
	delimiter       = "<IDS|MSG>"
	signedFrames    = 4 // header, parent header, metadata and content
)

type header struct {
	ID       string `json:"msg_id"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Type     string `json:"msg_type"`
	Version  string `json:"version"`
}

// A request is a message from a client, with the fields of all the kinds that are answered.
type request struct {
	route     [][]byte
	rawHeader json.RawMessage
	kind      string

	Code        string `json:"code"`
	Cursor      int    `json:"cursor_pos"` // in code points
	Silent      bool   `json:"silent"`
	StopOnError bool   `json:"stop_on_error"`
	Restart     bool   `json:"restart"`
}

// fields is the content of a message to a client: a JSON object.
type fields map[string]any

// A codec signs messages and checks their signatures.
type codec struct {
	key     []byte
	session string
	seen    sync.Map // of signatures, so that a message that was overheard cannot be sent again
}

var errUnsigned = errors.New("a message was dropped, since it is not signed with the key of the connection")

func (c *codec) sign(frames [][]byte) []byte {
	mac := hmac.New(sha256.New, c.key)
	for _, frame := range frames {
		mac.Write(frame)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) decode(frames [][]byte) (*request, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+2+signedFrames {
		return nil, errUnsigned
	}
	signature, parts := frames[at+1], frames[at+2:][:signedFrames]
	if !hmac.Equal(signature, c.sign(parts)) {
		return nil, errUnsigned
	}
	if _, repeated := c.seen.LoadOrStore(string(signature), struct{}{}); repeated {
		return nil, errors.New("a message was dropped, since it has come before")
	}
	var h header
	r := &request{route: frames[:at], rawHeader: parts[0], StopOnError: true}
	err := errors.Join(json.Unmarshal(parts[0], &h), json.Unmarshal(parts[3], r))
	r.kind = h.Type
	return r, err
}

func (c *codec) encode(route [][]byte, parent *request, kind string, content fields) ([][]byte, error) {
	h, err := json.Marshal(header{
		rand.Text(), c.session, "kernel", time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), kind, protocolVersion,
	})
	body, bodyErr := json.Marshal(content)
	parts := [][]byte{h, parent.rawHeader, []byte("{}"), body}
	return slices.Concat(route, [][]byte{[]byte(delimiter), c.sign(parts)}, parts), errors.Join(err, bodyErr)
}
