package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A header may declare names for its own use, or take an error to test. Any other work goes on a line before it.
func TestHeadersOfIfAndSwitchHideNoWork(t *testing.T) {
	positions := token.NewFileSet()
	var hidden []string
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if first := headerOf(node); first != nil && !isPlain(first) {
				hidden = append(hidden, positions.Position(first.Pos()).String())
			}
		}
		return err
	}))
	assert.Empty(t, strings.Join(hidden, "\n"))
}

func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	}
	return nil
}

func isPlain(header ast.Stmt) bool {
	assignment, ok := header.(*ast.AssignStmt)
	if !ok {
		return false
	}
	last, isName := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident)
	return assignment.Tok == token.DEFINE || isName && last.Name == "err"
}
