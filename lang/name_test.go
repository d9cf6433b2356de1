package lang_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/lang"
)

func TestQuotedNamesParseBack(t *testing.T) {
	for name, quoted := range map[string]string{
		"x_1": "x_1", "θ0": "θ0", "学习率": "学习率", "θ₀": "`θ₀`", "π": "`π`", "x²": "`x²`",
		"2x": "`2x`", "for": "`for`", "a b": "`a b`", "`a`": "```a```",
	} {
		assert.Equal(t, quoted, lang.QuoteName(name))
		parsed, err := lang.ParseExpr("", quoted)
		require.NoError(t, err)
		assert.Equal(t, name, parsed.(*lang.Name).Name)
	}
}

func TestQuotedTextsParseBack(t *testing.T) {
	for _, text := range []string{"", `C:\new "folder"`, "a\n\x1b[2J\u202e", "学习率 #1", "\xff"} {
		parsed, err := lang.ParseExpr("", lang.QuoteText(text))
		require.NoError(t, err)
		assert.Equal(t, text, parsed.(*lang.Text).Value)
	}
}
