package repl

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gdsh/docs"
	"gdsh/lang"
)

// topics returns the parts of the manual by their names in help: each page, and each section of those on the
// language and the shell under the last word of its heading.
func topics() map[string]string {
	all := map[string]string{}
	pages, _ := fs.Glob(docs.Pages, "*.md") // the pattern is well formed
	for _, page := range pages {
		text, _ := docs.Pages.ReadFile(page)
		name := strings.TrimSuffix(page, ".md")
		all[name] = string(text)
		if name == "language" || name == "shell" {
			for _, section := range strings.Split(string(text), "\n## ")[1:] {
				heading, _, _ := strings.Cut(section, "\n")
				all[strings.ToLower(heading[strings.LastIndex(heading, " ")+1:])] = section
			}
		}
	}
	return all
}

// topicNames lists the topics that no built-in hides.
func (sh *session) topicNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(topics())), func(name string) bool {
		return sh.interpreter.Builtin(name) != nil ||
			slices.Contains([]string{"reference", "architecture", "developing"}, name)
	})
}

// plainText takes out of Markdown the marks that do not read well in a terminal.
func plainText(markdown string) string {
	const lineMarks, link = "^(?:```.*\n|#+ |<img.*\n|[|][ |-]+[|]\n)", `\[([^]\n]+)]\(\w+\.md[\w#-]*\)`
	marks := regexp.MustCompile("(?m)" + lineMarks + "|" + link)
	return strings.TrimSpace(marks.ReplaceAllString(markdown, "$1"))
}

// withBrackets turns `help convex`, `forget x, y` and a bare help or vars into the calls that they mean.
func (sh *session) withBrackets(source string) string {
	word, rest, _ := strings.Cut(strings.TrimSpace(source), " ")
	isCommand := slices.Contains([]string{"help", "vars", "forget"}, word) && sh.interpreter.Get(word) == nil
	isNames := strings.TrimFunc(rest, func(r rune) bool { return isNamePart(r) || r == ' ' || r == ',' }) == ""
	switch {
	case !isCommand || !isNames:
		return source
	case word == "help" && rest != "": // the topic may be a reserved word, such as for
		return "help(" + lang.QuoteText(strings.TrimSpace(rest)) + ")"
	}
	return word + "(" + rest + ")"
}
