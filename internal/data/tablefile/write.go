package tablefile

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
)

// WriteCSV writes the table as comma-separated UTF-8 that Load reads back exactly.
func WriteCSV(ctx context.Context, w io.Writer, t *table.Table) error {
	var out []byte
	for _, c := range t.Columns() {
		if err := checkWritable(c.Name()); err != nil {
			return fmt.Errorf("the name of a column: %w", err)
		}
		out = append(appendText(out, c.Name()), ',')
	}
	out[len(out)-1] = '\n'
	for i := range t.Len() {
		var err error
		if out, err = appendRow(out, t, i); err != nil {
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

func appendRow(out []byte, t *table.Table, i int) ([]byte, error) {
	start := len(out)
	for _, c := range t.Columns() {
		if text, ok := c.Word(i); ok {
			if err := checkWritable(text); err != nil {
				return nil, fmt.Errorf("%s, column %s: %w", t.Locate(i), prose.Quote(c.Name()), err)
			}
			out = appendText(out, text)
		} else {
			out = c.AppendNumber(out, i)
		}
		out = append(out, ',')
	}
	if len(out)-start == len(t.Columns()) { // bare commas would be taken for an empty row
		out = append(out[:start], strings.Repeat("NA,", len(t.Columns()))...)
	}
	out[len(out)-1] = '\n'
	return out, nil
}

func checkWritable(text string) error {
	if strings.ContainsAny(text, "\r\x00") || !utf8.ValidString(text) {
		return fmt.Errorf("%s would not read back from CSV, which cannot hold a carriage return, "+
			"a NUL or invalid UTF-8", prose.Quote(text))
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
