package codegen

import (
	"maps"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/prose"
)

// scope hands out identifiers that are valid in a language and distinct.
type scope struct {
	*syntax
	taken    map[string]bool
	numbered map[string]int // the last number tried after each stem
}

func newScope(s *syntax) scope {
	taken := map[string]bool{}
	for word := range strings.FieldsSeq(s.reserved) {
		taken[word] = true
	}
	for _, h := range s.helpers() {
		taken[h.name] = true
	}
	for _, function := range s.functions {
		taken[function] = true
	}
	return scope{s, taken, map[string]int{}}
}

// inner returns a scope whose new names do not count against s.
func (s scope) inner() scope { return scope{s.syntax, maps.Clone(s.taken), map[string]int{}} }

// claim returns an identifier that looks as much like name as it can.
func (s scope) claim(name string) string {
	stem := s.identifier(name)
	for _, candidate := range [...]string{stem, stem + "_"} {
		if !s.taken[candidate] {
			s.taken[candidate] = true
			return candidate
		}
	}
	return s.next(stem + "_")
}

// next returns the first of stem1, stem2, ... that is free.
func (s scope) next(stem string) string {
	for {
		s.numbered[stem]++
		if name := stem + strconv.Itoa(s.numbered[stem]); !s.taken[name] {
			s.taken[name] = true
			return name
		}
	}
}

// identifier joins the runs of letters and digits in name with underscores.
func (s *syntax) identifier(name string) string {
	name = norm.NFKC.String(name) // Python would take names that differ only so as one
	if s.asciiOnly {
		name = romanise(name)
	}
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		isLetter := unicode.IsLetter(r) && !unicode.Is(unicode.Pattern_Syntax, r)
		return !isLetter && (r < '0' || r > '9') || s.asciiOnly && r > unicode.MaxASCII
	}), "_")
	switch {
	case name == "" || name[0] <= '9':
		return "x" + name
	case s.asciiOnly && len(name) > 2 && name == strings.ToUpper(name):
		return name + "_" // it might be a macro of the C library
	}
	return name
}

// romanise spells out Greek letters and drops accents.
func romanise(name string) string {
	var text strings.Builder
	for _, r := range norm.NFD.String(name) {
		if greek := greekName(r); greek != "" {
			text.WriteString(greek)
		} else if !unicode.IsMark(r) {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// greekNames follows the order of Unicode, which has two sigmas.
var greekNames = [...]string{
	"alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
	"omicron", "pi", "rho", "varsigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
}

// greekName returns "theta" for θ, "Theta" for Θ, and "" for a character that is not a Greek letter.
func greekName(r rune) string {
	switch {
	case 'α' <= r && r <= 'ω':
		return greekNames[r-'α']
	case 'Α' <= r && r <= 'Ω':
		return prose.Capitalised(greekNames[r-'Α'])
	}
	return ""
}
