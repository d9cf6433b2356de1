package table

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// WriteCSV writes the table as comma-separated UTF-8 that Load reads back exactly.
func (t *Table) WriteCSV(ctx context.Context, w io.Writer) error {
	var out []byte
	for _, c := range t.columns {
		if err := checkWritable(c.name); err != nil {
			return fmt.Errorf("the name of a column: %w", err)
		}
		out = append(appendText(out, c.name), ',')
	}
	out[len(out)-1] = '\n'
	for i := range t.Len() {
		var err error
		if out, err = t.appendRow(out, i); err != nil {
			return err
		}
		if len(out) < chunkSize {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := w.Write(out); err != nil {
			return err
		}
		out = out[:0]
	}
	_, err := w.Write(out)
	return err
}

func (t *Table) appendRow(out []byte, i int) ([]byte, error) {
	start := len(out)
	for _, c := range t.columns {
		if text, ok := c.word(i); ok {
			if err := checkWritable(text); err != nil {
				return nil, fmt.Errorf("%s, column %s: %w", t.Locate(i), quote(c.name), err)
			}
			out = appendText(out, text)
		} else {
			out = appendNumber(out, c.numbers.Data[i])
		}
		out = append(out, ',')
	}
	if len(out)-start == len(t.columns) { // bare commas would be taken for an empty row
		out = append(out[:start], strings.Repeat("NA,", len(t.columns))...)
	}
	out[len(out)-1] = '\n'
	return out, nil
}

func checkWritable(text string) error {
	if strings.ContainsAny(text, "\r\x00") || !utf8.ValidString(text) {
		return fmt.Errorf("%s would not read back from CSV, which cannot hold a carriage return, "+
			"a NUL or invalid UTF-8", quote(text))
	}
	return nil
}

// appendText quotes more than encoding/csv would: whatever a reader might take for another separator or a comment.
func appendText(out []byte, text string) []byte {
	text = protect(text)
	if !strings.ContainsAny(text, "\",;|# \t\n\x1f") {
		return append(out, text...)
	}
	out = append(out, '"')
	out = append(out, strings.ReplaceAll(text, `"`, `""`)...)
	return append(out, '"')
}
