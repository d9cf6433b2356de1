package safefile

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func oldFile(t *testing.T, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte("old"), mode))
	return path
}

// assertOnly checks a file's content, and that nothing was left beside it.
func assertOnly(t *testing.T, path, want string) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(content))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestReplacingKeepsPermissions(t *testing.T) {
	path := oldFile(t, 0o740)
	before, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, Write(t.Context(), path, writeNew))
	assertOnly(t, path, "new")
	after, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, before.Mode(), after.Mode())
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	path := oldFile(t, 0o600)
	err := Write(t.Context(), path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return io.ErrShortWrite
	})
	require.ErrorIs(t, err, io.ErrShortWrite)
	assertOnly(t, path, "old")
}

func TestInterruptionLeavesTheOldFile(t *testing.T) {
	path := oldFile(t, 0o600)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Write(ctx, path, writeNew), context.Canceled)
	assertOnly(t, path, "old")
}

func TestAReadOnlyFileStays(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write to any file")
	}
	path := oldFile(t, 0o400)
	require.ErrorIs(t, Write(t.Context(), path, writeNew), os.ErrPermission)
	assertOnly(t, path, "old")
}

func TestAMissingFolderIsNamedByThePathGiven(t *testing.T) {
	err := Write(t.Context(), filepath.Join(t.TempDir(), "nowhere", "out.csv"), writeNew)
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, "out.csv")
}

func TestLinksAreFollowed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making a link takes special rights")
	}
	for _, target := range []string{oldFile(t, 0o600), filepath.Join(t.TempDir(), "not yet there")} {
		link := filepath.Join(t.TempDir(), "link")
		relative, err := filepath.Rel(filepath.Dir(link), target)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(relative, link))
		require.NoError(t, Write(t.Context(), link, writeNew))
		assertOnly(t, target, "new")
		assertOnly(t, link, "new")
	}
}
