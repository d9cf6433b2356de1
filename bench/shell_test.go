package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkStart times a whole process that answers one small question.
func BenchmarkStart(b *testing.B) {
	gdsh := filepath.Join(b.TempDir(), "gdsh.exe")
	output, err := exec.CommandContext(b.Context(), "go", "build", "-o", gdsh, "gdsh/cmd/gdsh").CombinedOutput()
	require.NoError(b, err, string(output))
	for b.Loop() {
		require.NoError(b, exec.CommandContext(b.Context(), gdsh, "-e", "diff(x^x)").Run())
	}
}

// BenchmarkSeries adds up numbers one by one, in exact arithmetic.
func BenchmarkSeries(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) { runScript(b, fmt.Sprintf("sum(i^2 for i in range(%d))", n)) })
	}
}

// BenchmarkWideTable loads 200 rows of many columns.
func BenchmarkWideTable(b *testing.B) {
	for _, columns := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(columns), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "wide.csv")
			require.NoError(b, os.WriteFile(path, wideTable(200, columns), 0o600))
			runScript(b, fmt.Sprintf("sum(load(%q).c7)", filepath.ToSlash(path)))
		})
	}
}

func wideTable(rows, columns int) []byte {
	var text bytes.Buffer
	text.WriteString("id")
	for j := range columns {
		fmt.Fprintf(&text, ",c%d", j)
	}
	for i := range rows {
		fmt.Fprintf(&text, "\n%d", i)
		for j := range columns {
			text.WriteByte(',')
			text.Write(strconv.AppendFloat(text.AvailableBuffer(), float64((i+1)*j%9973)/1000, 'f', 3, 64))
		}
	}
	return text.Bytes()
}
