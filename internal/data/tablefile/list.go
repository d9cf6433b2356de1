package tablefile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
)

// List returns the files that match a pattern of [filepath.Match], with run2 before run10. A relative pattern, and
// its matches, start from folder. As in a shell, a name that starts with a dot must be asked for.
func List(folder, pattern string) ([]string, error) {
	whole := pattern
	if !filepath.IsAbs(pattern) {
		whole = filepath.Join(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(folder), pattern)
	}
	matches, err := filepath.Glob(whole)
	if err != nil {
		return nil, fmt.Errorf("%s is no pattern: * is any text, ? one character, and [abc] one of those",
			prose.Quote(pattern))
	}
	var paths []string
	for _, path := range matches {
		isHidden := strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(pattern), ".")
		if info, err := os.Stat(path); isHidden || err == nil && info.IsDir() {
			continue
		}
		if relative, err := filepath.Rel(folder, path); err == nil && !filepath.IsAbs(pattern) {
			path = relative
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s", prose.Quote(filepath.Clean(whole)))
	}
	// With its length before it, a run of digits sorts as its number does.
	key := func(path string) string {
		return digitRun().ReplaceAllStringFunc(strings.ToLower(path), func(digits string) string {
			digits = strings.TrimLeft(digits, "0")
			return fmt.Sprintf("%03d%s", len(digits), digits)
		})
	}
	keys := make(map[string]string, len(paths))
	for _, path := range paths {
		keys[path] = key(path)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return paths, nil
}

var digitRun = pattern(`\d+`)
