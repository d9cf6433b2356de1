// Package safefile writes files so that a failure or an interruption leaves the old content whole.
package safefile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path the content that fill produces, all at once or not at all: it fills a new file in the same folder
// and renames that over the old one. The old file's permissions stay, and a symbolic link keeps pointing to it.
// A device or pipe has no content to protect, and is written to directly.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	err := write(ctx, path, fill)
	if err == nil {
		return nil
	}
	// The temporary file's name would only confuse.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %q: %w", path, err)
}

func write(ctx context.Context, path string, fill func(io.Writer) error) error {
	// Opening the old file respects its being read-only, which a rename would not.
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return replace(ctx, path, nil, fill)
	}
	if err != nil {
		return err
	}
	info, err := old.Stat()
	if err == nil && !info.Mode().IsRegular() {
		return errors.Join(fillBuffered(old, fill), old.Close())
	}
	if err := errors.Join(err, old.Close()); err != nil { // Windows cannot replace an open file
		return err
	}
	return replace(ctx, path, info, fill)
}

// replace puts a new file in the place of old, which is nil if there is none.
func replace(ctx context.Context, path string, old fs.FileInfo, fill func(io.Writer) error) error {
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // private until it has the old file's permissions
	}
	folder, _ := filepath.Split(target)
	file, err := os.OpenFile(folder+"."+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }() // both fail harmlessly after the rename
	if old != nil {
		copyOwner(file, old)
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err := fillBuffered(file, fill); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(file.Name(), target)
}

func fillBuffered(w io.Writer, fill func(io.Writer) error) error {
	buffered := bufio.NewWriter(w)
	if err := fill(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// followLinks returns the file that path stands for. Unlike with filepath.EvalSymlinks, that need not exist yet.
func followLinks(path string) (string, error) {
	const maxLinks = 255
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil // not a link
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // not cleaned: ".." after a linked folder is for the system to resolve
		}
		path = target
	}
	return "", errors.New("too many symbolic links")
}
