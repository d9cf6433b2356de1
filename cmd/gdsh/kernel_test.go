package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pythonWithJupyter(t *testing.T) string {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(t.Context(), python, "-c", "import jupyter_client").Run() == nil {
			return python
		}
	}
	t.Skip("no jupyter_client")
	return ""
}

func TestJupyterRunsTheTutorialAndTheRestOfTheProtocol(t *testing.T) {
	python := pythonWithJupyter(t)
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	output, err := exec.CommandContext(t.Context(), "gdsh", "--install-kernel").CombinedOutput()
	require.NoError(t, err, string(output))
	script, err := filepath.Abs("testdata/client.py")
	require.NoError(t, err)
	client := exec.CommandContext(t.Context(), python, script, "tutorial.ipynb")
	client.Dir = t.TempDir()
	require.NoError(t, os.CopyFS(client.Dir, os.DirFS("../../examples")))
	output, err = client.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Contains(t, string(output), "not signed")
}
