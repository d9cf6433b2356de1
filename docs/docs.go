// Package docs holds the manual, so that the shell's help can show it.
package docs

import "embed"

// Pages has the manual's pages, in Markdown.
//
//go:embed *.md
var Pages embed.FS
