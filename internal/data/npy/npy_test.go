package npy

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
)

func file(dtype, fortran, shape, entries string) string {
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", dtype, fortran, shape)
	return magic + "\x01\x00" + string([]byte{byte(len(text)), 0}) + text + entries
}

func TestArraysAreRead(t *testing.T) {
	for content, want := range map[string]*array.Array{
		file("<f8", "False", "", "\x00\x00\x00\x00\x00\x00\xf8\x3f"): array.Scalar(1.5),
		file(">f4", "False", "1,", "\x3d\xcc\xcc\xcd"):               array.Vector([]float64{float64(float32(0.1))}),
		file("<f2", "False", "2,", "\x00\xc1\x01\x00"):               array.Vector([]float64{-2.5, 0x1p-24}),
		file("|i1", "True", "2, 3", "\x01\x04\x02\x05\x03\xfa"):      array.Matrix(2, 3, []float64{1, 2, 3, 4, 5, -6}),
		file("|b1", "False", "0,", ""):                               array.Vector(nil),
	} {
		got, err := read(t.Context(), strings.NewReader(content), array.MaxLen)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"x,y\n1,2\n3,4\n":                                  "not a whole NumPy file",
		file("<f8", "False", "2,", "12345678"):             "not a whole NumPy file",
		file("|O", "False", "1,", "pickle"):                "not real numbers",
		file("<c16", "False", "1,", ""):                    "not real numbers",
		file("<f8", "False", "2, 2, 2", ""):                "at most two axes",
		file("<f8", "False", "9999999999, 9999999999", ""): "may hold",
		file("<f8", "False", "9999999999, 0", ""):          "may hold",
	} {
		_, err := read(t.Context(), strings.NewReader(content), array.MaxLen)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnArchiveKeepsNamesInOrder(t *testing.T) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range []string{"b", "a"} {
		w, err := archive.Create(name + ".npy")
		require.NoError(t, err)
		_, err = io.WriteString(w, file("|u1", "False", "", name))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	path := filepath.Join(t.TempDir(), "all.npz")
	require.NoError(t, os.WriteFile(path, content.Bytes(), 0o600))
	got, err := LoadArchive(t.Context(), path)
	require.NoError(t, err)
	assert.Equal(t, []Named{{"b", array.Scalar('b')}, {"a", array.Scalar('a')}}, got)
}

// FuzzRead checks that any bytes give an error or an array of the size that it claims.
func FuzzRead(f *testing.F) {
	entries := strings.Repeat("\x01", 16)
	f.Add(file("<f8", "False", "2,", entries))
	f.Add(file(">i2", "True", "2, 3", entries))
	f.Add(file("|b1", "False", "", entries))
	f.Fuzz(func(t *testing.T, content string) {
		if a, err := read(t.Context(), strings.NewReader(content), array.MaxLen); err == nil {
			require.Len(t, a.Data, a.Rows*a.Cols)
		}
	})
}
