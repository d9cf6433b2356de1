package jupyter

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"gdsh/internal/data/safefile"
)

// Install registers a kernel for this user, and returns the file that it wrote.
// Jupyter will start it by command, followed by the path of a connection file.
func Install(ctx context.Context, name string, command ...string) (string, error) {
	folder, err := dataFolder()
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "kernels", name, "kernel.json")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, safefile.Write(ctx, path, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(fields{
			"argv": append(command, "{connection_file}"), "display_name": name, "language": name,
			"interrupt_mode": "message",
		})
	})
}

// dataFolder returns where Jupyter looks for the user's kernels.
func dataFolder() (string, error) {
	if folder := os.Getenv("JUPYTER_DATA_DIR"); folder != "" {
		return folder, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), err
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
}
