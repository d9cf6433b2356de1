package repl

import (
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"gdsh/internal/base/parallel"
	"gdsh/internal/data/npy"
	"gdsh/internal/data/safefile"
	"gdsh/internal/data/table"
	"gdsh/internal/data/tablefile"
	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/lang"
)

func (sh *session) fileCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "load(path, skip=0, rows=, names=, sheet=, separator=, decimal=, header=, pad=false, encoding=)",
		Group:     fileGroup, Run: sh.load,
		Doc: "A table from comma, semicolon, tab or space separated text, or from .xlsx; an array from " +
			"NumPy's .npy, or a record of them from .npz. The layout is found from " +
			"the file; a message names the option to give where it is ambiguous. " +
			"t.name is a column, and t[t.age > 30] picks rows.",
		Example: `data = load("heights.csv"); mean(data.height)`,
	}, {
		Signature: "files(pattern)", Group: fileGroup, Run: listFiles,
		Doc:     "The paths of the files that match, with numbers in their natural order. * stands for any text.",
		Example: `concat([load(path) for path in files("height*.csv")])`,
	}, {
		Signature: "save(x, path)", Group: fileGroup, Run: sh.save,
		Doc: "Writes a table or numbers (.csv), a picture (.png, .svg, .pdf, .gif), any value (.json) or text. " +
			"If it fails, the old file stays whole.",
		Example: `save({x: [1, 2], y: [3, 4]}, "points.csv")`,
	}, {
		Signature: "include(path)", Group: fileGroup, Run: sh.include,
		Doc:     "Runs a script file here, keeping the names it defines.",
		Example: `save("g(x) = x^2", "square.gd"); include("square.gd"); g(3)`,
	}}
}

// pathOf evaluates a file name, relative to the script that it is written in.
func pathOf(arg *eval.Arg) (string, error) {
	path, err := arg.Text()
	switch {
	case err != nil:
		return "", err
	case path == "":
		return "", arg.Errorf("the path is empty")
	case filepath.IsAbs(path):
		return path, nil
	}
	return filepath.Join(filepath.Dir(arg.Span().Source.Name), path), nil
}

func (sh *session) load(c *eval.Call) (eval.Value, error) {
	path, err := pathOf(c.Args[0])
	if err != nil {
		return nil, err
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".npy" || extension == ".npz" {
		return loadArrays(c, path, extension == ".npz")
	}
	options := tablefile.Options{
		Skip:      c.CountOption("skip", 0, 0, math.MaxInt32),
		Rows:      c.CountOption("rows", 0, 1, math.MaxInt32),
		Sheet:     c.TextOption("sheet", ""),
		Separator: c.TextOption("separator", ""),
		Decimal:   c.TextOption("decimal", ""),
		Encoding:  c.TextOption("encoding", ""),
		Pad:       c.BoolOption("pad", false),
	}
	if c.Option("header") != nil {
		options.Header = new(c.BoolOption("header", false))
	}
	if arg := c.Option("names"); arg != nil {
		if options.Names, err = textsArg(arg); err != nil {
			return nil, err
		}
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	t, err := tablefile.Load(c.Context(), path, options)
	if err != nil {
		return nil, eval.Locate(err, c.Args[0].Span())
	}
	for _, note := range t.Notes {
		sh.remark("note: " + note)
	}
	return eval.Table{Table: t.Table}, nil
}

func loadArrays(c *eval.Call, path string, isArchive bool) (eval.Value, error) {
	for name, arg := range c.Options() {
		return nil, arg.Errorf("%s= is for tables, and this is a NumPy file", name)
	}
	if !isArchive {
		a, err := npy.Load(c.Context(), path)
		if err != nil {
			return nil, eval.Locate(err, c.Args[0].Span())
		}
		return eval.Numbers(a, ""), nil
	}
	arrays, err := npy.LoadArchive(c.Context(), path)
	record := &eval.Record{}
	for _, a := range arrays {
		record.Add(a.Name, eval.Numbers(a.Array, lang.QuoteName(a.Name)))
	}
	return record, eval.Locate(err, c.Args[0].Span())
}

// listFiles gives paths that are relative to the script, as the pattern is.
func listFiles(c *eval.Call) (eval.Value, error) {
	arg := c.Args[0]
	pattern, err := arg.Text()
	if err != nil {
		return nil, err
	}
	paths, err := parallel.Abandonable(c.Context(), func() ([]string, error) {
		return tablefile.List(filepath.Dir(arg.Span().Source.Name), pattern)
	})
	return eval.Texts(paths), eval.Locate(err, arg.Span())
}

func textsArg(arg *eval.Arg) ([]string, error) {
	v, err := arg.Value()
	texts, ok := eval.TextsOf(v)
	if err == nil && !ok {
		err = arg.Errorf("this must be a list of texts").WithHint(`put each in quotes: ["x", "y"]`)
	}
	return texts, err
}

func (sh *session) include(c *eval.Call) (eval.Value, error) {
	path, err := pathOf(c.Args[0])
	if err != nil {
		return nil, err
	}
	if c.InBody() {
		return nil, c.Args[0].Errorf("include defines names, so it cannot be used inside a function")
	}
	return nil, eval.CalledFrom(sh.runFile(c.Context(), path), c.Span)
}

// fileWriter is a value that has file formats of its own, as a picture does.
type fileWriter interface {
	// writer returns what writes the value in the format of the extension, which is in lower case with its dot.
	writer(c *eval.Call, extension string) (func(io.Writer) error, error)
}

func (sh *session) save(c *eval.Call) (eval.Value, error) {
	v, err := c.Args[0].Computed()
	if err != nil {
		return nil, err
	}
	path, err := pathOf(c.Args[1])
	if err != nil {
		return nil, err
	}
	write, err := writerFor(c, v, strings.ToLower(filepath.Ext(path)))
	if err != nil {
		return nil, err
	}
	sh.needsGrace.Store(true)
	return nil, eval.Locate(safefile.Write(c.Context(), path, write), c.Args[1].Span())
}

func writerFor(c *eval.Call, v eval.Value, extension string) (func(io.Writer) error, error) {
	ctx := c.Context()
	if own, ok := v.(fileWriter); ok {
		return own.writer(c, extension)
	}
	text, isText := v.(eval.Text)
	switch {
	case v == nil:
		return nil, c.Args[0].Errorf("this gives nothing to save")
	case extension == ".json":
		return func(w io.Writer) error { return display.JSON(ctx, w, v) }, nil
	case extension == ".png" || extension == ".pdf" || extension == ".gif" || extension == ".svg" && !isText:
		return nil, c.Args[0].Errorf("a %s file holds a picture, and this is %s", extension, v.Kind()).
			WithHint("save plot(%s)", c.Args[0].Span().Brief())
	case isText:
		return textWriter(string(text)), nil
	case extension == ".csv":
		t, err := tableFrom(c, v)
		return func(w io.Writer) error { return tablefile.WriteCSV(ctx, w, t) }, err
	case !display.IsWhole(v):
		return nil, c.Args[1].Errorf("%s is saved as .csv or .json", v.Kind())
	}
	shown, err := display.Text(v, display.Screen{Width: display.ReportWidth})
	return textWriter(shown), err
}

func textWriter(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, strings.TrimSuffix(text, "\n")+"\n")
		return err
	}
}

// tableFrom returns a table, a record of columns, a vector or a matrix as a table.
func tableFrom(c *eval.Call, v eval.Value) (*table.Table, error) {
	var columns []*table.Column
	switch v := v.(type) {
	case eval.Table:
		return v.Table, nil
	case eval.Column:
		return table.New(v.Column)
	case *eval.Record:
		if fit, isFit := v.Result.(*fitResult); isFit {
			return fit.asTable(c.Context())
		}
		if trajectory, ok := v.Result.(*builtin.Trajectory); ok {
			return trajectory.Table(c.Context())
		}
		if v.Result != nil {
			return nil, c.Args[0].Errorf("a result is no table").WithHint("save it as .json, or save one of its fields")
		}
		for _, field := range v.Fields {
			value, _ := field.Value()
			more, err := columnsFrom(c, field.Name, value)
			if err != nil {
				return nil, err
			}
			columns = append(columns, more...)
		}
	default:
		var err error
		if columns, err = columnsFrom(c, "x", v); err != nil {
			return nil, err
		}
	}
	return table.New(columns...)
}

// columnsFrom returns texts or a vector as one column, and a matrix as several with numbered names.
func columnsFrom(c *eval.Call, name string, v eval.Value) ([]*table.Column, error) {
	if text, ok := v.(eval.Text); ok {
		v = eval.List{text}
	}
	if texts, ok := eval.TextsOf(v); ok {
		return []*table.Column{table.Texts(name, texts)}, nil
	}
	a, err := c.Array(v, c.Args[0].Span())
	if err != nil {
		return nil, err
	}
	if a.Rank < 2 {
		return []*table.Column{table.Numbers(name, a.Data)}, nil
	}
	columns := make([]*table.Column, a.Cols)
	for j := range columns {
		entries := make([]float64, a.Rows)
		for i := range entries {
			entries[i] = a.Row(i)[j]
		}
		columns[j] = table.Numbers(name+strconv.Itoa(j), entries)
	}
	return columns, nil
}
