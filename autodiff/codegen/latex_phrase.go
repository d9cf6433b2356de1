package codegen

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// In LaTeX a phrase at levelName can take a subscript and one at levelCall a superscript. One at levelMatMul, such
// as a sum over entries, is safe only at the end of a product.

func isTall(text string) bool {
	return slices.ContainsFunc([]string{`\frac`, `\sum`, `\prod`, `\begin`, `\left`}, func(command string) bool {
		return strings.Contains(text, command)
	})
}

// fenced puts text between brackets, which grow if it is tall.
func fenced(left, text, right string) phrase {
	if isTall(text) {
		left, right = `\left`+left, `\right`+right
	}
	if strings.HasSuffix(left, " ") {
		text += " "
	}
	if left == "[" { // after \\ a bare bracket would start an option
		left, right = `\lbrack `, ` \rbrack`
	}
	return name(left + text + right)
}

func bracketed(p phrase, least level) string {
	if p.level < least {
		return fenced("(", p.text, ")").text
	}
	return p.text
}

func applied(function string, args ...phrase) phrase {
	return phrase{text: function + fenced("(", joinTexts(args), ")").text, level: levelPower}
}

func raised(base phrase, exponent string) phrase {
	if exponent == "1" {
		return base
	}
	return phrase{text: bracketed(base, levelCall) + "^{" + exponent + "}", level: levelPower}
}

func transposed(p phrase) phrase { return raised(p, `\top`) }

func subscripted(p phrase, at []offset) phrase {
	if at == nil {
		return p
	}
	subscript := strings.ReplaceAll(commas(at, offset.String), "*", "")
	if len(at) == 2 && len(subscript) == len("i, j") && !at[0].known() && !at[1].known() && subscript[0] != ':' {
		subscript = at[0].String() + at[1].String()
	}
	return phrase{text: bracketed(p, levelName) + "_{" + subscript + "}", level: levelCall}
}

func over(above, below phrase) phrase {
	return phrase{text: `\frac{` + above.text + "}{" + below.text + "}", level: levelProduct}
}

func latexSum(terms []phrase) phrase {
	if len(terms) == 1 {
		return terms[0]
	}
	texts := []string{bracketed(terms[0], levelSum)}
	for _, term := range terms[1:] {
		texts = append(texts, addTexts("", bracketed(term, levelSum)))
	}
	return phrase{text: strings.Join(texts, ""), level: levelSum}
}

// juxtaposed sets a product without signs, but for a dot where two numbers would run together.
func juxtaposed(factors []phrase) phrase {
	switch len(factors) {
	case 0:
		return name("1")
	case 1:
		return factors[0]
	}
	var text strings.Builder
	least := levelProduct
	for i, factor := range factors {
		if i == len(factors)-1 && factor.level == levelMatMul {
			least = levelMatMul
		}
		switch next := bracketed(factor, least); {
		case i == 0:
			text.WriteString(next)
		case unicode.IsDigit(rune(next[0])) || strings.HasPrefix(next, `\frac`):
			text.WriteString(` \cdot ` + next)
		case isWord(next) || isWord(factors[i-1].text):
			text.WriteString(` \, ` + next)
		default:
			text.WriteString(" " + next)
		}
	}
	return phrase{text: text.String(), level: least}
}

func isWord(text string) bool {
	return strings.HasPrefix(text, `\mathit`) || strings.HasPrefix(text, `\text`)
}

func matrixProduct(a, b phrase) phrase {
	if b.level == levelMatMul {
		b = fenced("(", b.text, ")")
	}
	return juxtaposed([]phrase{a, b})
}

// entrywise sets the product of arrays, entry by entry.
func entrywise(arrays []phrase) phrase {
	if len(arrays) < 2 {
		return juxtaposed(arrays)
	}
	texts := make([]string, len(arrays))
	for i, array := range arrays {
		texts[i] = bracketed(array, levelPower)
	}
	return phrase{text: strings.Join(texts, ` \odot `), level: levelMatMul}
}

func bracketedRows(rows []string, width int) phrase {
	const widestMatrix = 10 // amsmath's default
	content := strings.Join(rows, ` \\ `)
	if width > widestMatrix {
		return name(`\left[\begin{array}{` + strings.Repeat("c", width) + "} " + content + ` \end{array}\right]`)
	}
	return name(`\begin{bmatrix} ` + content + ` \end{bmatrix}`)
}

// latexLiterals sets a literal of a fraction as its factors, of which an empty one has none.
func latexLiterals(literal string) []phrase {
	mantissa, exponent, scientific := strings.Cut(literal, "e")
	switch power := raised(name("10"), exponent); {
	case literal == "":
		return nil
	case literal == "inf":
		return []phrase{name(`\infty`)}
	case literal == "nan":
		return []phrase{name(`\mathrm{NaN}`)}
	case !scientific:
		return []phrase{name(literal)}
	case mantissa == "1":
		return []phrase{power}
	default:
		return []phrase{name(mantissa), power}
	}
}

// latexName sets theta0 or θ_0 as a letter with a subscript, ŷ with its accent, and anything odd as escaped text.
func latexName(typed string) phrase {
	stem, subscript, split := strings.Cut(typed, "_")
	if !split {
		stem = strings.TrimRight(typed, "0123456789")
		subscript = typed[len(stem):]
	}
	letter := latexLetter(stem)
	switch {
	case letter == "" || split && subscript == "":
		return name(latexWord(typed))
	case subscript == "":
		return name(letter)
	case latexLetter(subscript) != "":
		subscript = latexLetter(subscript)
	case strings.Trim(subscript, "0123456789") != "":
		subscript = latexWord(subscript)
	}
	return phrase{text: letter + "_{" + subscript + "}", level: levelCall}
}

var latexAccents = map[rune]string{
	'\u0302': `\hat`, '\u0303': `\tilde`, '\u0304': `\bar`, '\u0305': `\bar`, '\u0307': `\dot`, '\u0308': `\ddot`,
}

// latexLetter sets one Latin or Greek letter, which may have an accent or be spelt out. It returns "" for all else.
func latexLetter(text string) string {
	runes := []rune(norm.NFKD.String(text))
	switch {
	case len(runes) == 2 && latexAccents[runes[1]] != "" && latexLetter(string(runes[0])) != "":
		return latexAccents[runes[1]] + "{" + latexLetter(string(runes[0])) + "}"
	case len(runes) == 1 && runes[0] < unicode.MaxASCII && unicode.IsLetter(runes[0]):
		return string(runes)
	case len(runes) == 1:
		text = greekName(runes[0])
	}
	const capitals = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega" // the rest look Latin
	if text != "omicron" && slices.Contains(greekNames[:], text) || slices.Contains(strings.Fields(capitals), text) {
		return `\` + text
	}
	return ""
}

func latexWord(text string) string {
	isPlain := func(r rune) bool {
		return r == '.' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
	}
	// Greek letters stay outside \text, since pdfLaTeX has them only in math mode.
	var set, run strings.Builder
	flush := func() {
		switch word := run.String(); {
		case word == "":
		case strings.TrimFunc(word, isPlain) == "":
			set.WriteString(`\mathit{` + word + "}")
		default:
			set.WriteString(`\text{` + word + "}")
		}
		run.Reset()
	}
	for _, r := range lookalikes.Replace(norm.NFKC.String(text)) {
		switch {
		case unicode.Is(unicode.Greek, r) && latexLetter(string(r)) != "":
			flush()
			set.WriteString("{" + latexLetter(string(r)) + "}")
		case latexSymbols[r] != "":
			run.WriteString(latexSymbols[r] + "{}")
		case strings.ContainsRune("#$%&_{}", r):
			run.WriteString(`\` + string(r))
		default:
			run.WriteRune(printable(r))
		}
	}
	flush()
	return set.String()
}

// lookalikes replaces the Greek letters that LaTeX has no command for.
var lookalikes = strings.NewReplacer("Α", "A", "Β", "B", "Ε", "E", "Ζ", "Z", "Η", "H", "Ι", "I", "Κ", "K", "Μ", "M",
	"Ν", "N", "Ο", "O", "Ρ", "P", "Τ", "T", "Χ", "X", "ο", "o", "ς", "σ")

var latexSymbols = map[rune]string{
	'\\': `\textbackslash`, '^': `\textasciicircum`, '~': `\textasciitilde`,
	'<': `\textless`, '>': `\textgreater`, '|': `\textbar`,
}
