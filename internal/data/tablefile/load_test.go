package tablefile

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
)

func parse(text string, opts Options) (*File, error) {
	t, err := read(context.Background(), inMemory([]byte(text)), "t.csv", opts)
	return t, nameFile(err, "t.csv")
}

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	got, err := parse(text, Options{})
	require.NoError(t, err)
	return got
}

// describe spells out a table as `x=1|2 name="a"|"b"`, with words in quotes and nothing for a missing value.
func describe(t interface{ Columns() []*table.Column }) string {
	var columns []string
	for _, c := range t.Columns() {
		cells := make([]string, c.Len())
		for i := range cells {
			cells[i] = c.Text(i)
			if word, ok := c.Word(i); ok && word != "" {
				cells[i] = strconv.Quote(word)
			}
		}
		columns = append(columns, c.Name()+"="+strings.Join(cells, "|"))
	}
	return strings.Join(columns, " ")
}

func TestUntidyFilesGiveTheSameTable(t *testing.T) {
	const clean = "name,x,y\nAnn Lee,1.5,1200\nBé,-2,3\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":              clean,
		"byte-order mark":    "\ufeff" + clean,
		"UTF-16":             utf16,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"doubled CR":         strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"no last line end":   strings.TrimSpace(clean),
		"tabs":               strings.ReplaceAll(clean, ",", "\t"),
		"semicolons":         strings.ReplaceAll(clean, ",", ";"),
		"bars":               strings.ReplaceAll(clean, ",", "|"),
		"spaces around":      strings.ReplaceAll(clean, ",", " , "),
		"trailing separator": strings.ReplaceAll(clean, "\n", ",\n"),
		"decomposed accent":  strings.ReplaceAll(clean, "é", "e\u0301"),
		"sep line":           "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"title":              "Heights of \"the\" class, 2024\n\n" + clean,
		"padded title":       "Heights,,\n,,\n" + clean,
		"export details":     "Exported,2024-01-05\nVersion,2,\n" + clean,
		"group names":        "who,size,size\n" + clean,
		"comments":           "# a,\"b\n#c, d, e\nname,x,y\nAnn Lee,1.5,1200\n# 1,2,3\n#why\nBé,-2,3\n",
		"empty rows":         "\nname,x,y\n\nAnn Lee,1.5,1200\n  \nBé,-2,3\n,,\n",
		"quotes":             `"name", "x" ,"y"` + "\n" + `"Ann Lee" ,"1.5","1,200"` + "\nBé,−2,３\n",
		"aligned":            "  name \t x    y\n\"Ann Lee\"  1.5D+0 1200  \nBé\t-2.\t\t.3E1\n",
		"decimal commas":     "name;x;y\nAnn Lee;1,5;1.200\nBé;-2;3\n",
		"commas and blanks":  "name x y\n\"Ann Lee\" 1,5 1200\nBé -2,0 3\n",
		"quoted commas":      "name,x,y\nAnn Lee,\"1,5\",\"1\u00a0200,0\"\nBé,-2,3\n",
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, `name="Ann Lee"|"Bé" x=1.5|-2 y=1200|3`, describe(mustParse(t, text)))
		})
	}
}

func TestLayouts(t *testing.T) {
	ab := []string{"a", "b"}
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{"1,2\n3,4\n", Options{}, "c1=1|3 c2=2|4"},
		{"Export\n>>Begin Data<<\n1\t2\n3\t4\n>>End Data<<\n", Options{}, "c1=1|3 c2=2|4"},
		{"Our own export\n[Data]\n1 2\n3 4\nEnd here\n", Options{}, "c1=1|3 c2=2|4"},
		{"25 \xb0C\x00\n\"open\nx;y\n1;2\n3;4\nby J\xfcrgen\n", Options{}, "x=1|3 y=2|4"},
		{"x,y\n1,2\n3,4\n5,6\n[Details]\nPitch,1\nName,a,b\n", Options{}, "x=1|3|5 y=2|4|6"},
		{"x,y\n1,2\n3,4\nSource: us,\n", Options{}, "x=1|3 y=2|4"},
		{"Operator,Smith\nGain,3\ntime,signal\n1,2\n3,4\n", Options{}, "time=1|3 signal=2|4"},
		{"Serial,12\nStep,5\nt,y\n0:01,2\n0:02,4\n", Options{}, `t="0:01"|"0:02" y=2|4`},
		{"Version,2\n\nk,x\na,1\nb,2\n", Options{}, `k="a"|"b" x=1|2`},
		{"lo,hi\n0,9\n\nx,y\n1,2\n3,4\n", Options{}, "x=1|3 y=2|4"},
		{"k,x\na,n.d.\nb,2\nc,3\nd,n.d.\n", Options{}, `k="a"|"b"|"c"|"d" x="n.d."|2|3|"n.d."`},
		{"x\n1\noops\n2\n3\n", Options{}, `x=1|"oops"|2|3`},
		{"k,2024-01-01\na,1\n", Options{}, `k="a" 2024-01-01=1`},
		{"axis,1,2\nsecond,Volt,Volt\n0,1,2\n", Options{}, "axis=0 1=1 2=2"},
		{"k,c,T\n,mg/L,°C\na,1,2\n", Options{}, `k="a" c=1 T=2`},
		{"t u\n[s] [furlong]\n1 2\n", Options{}, "t=1 u=2"},
		{"x,y\n-,-\n1,2\n", Options{}, "x=1 y=2"},
		{"x,y\n1,2\n3,4\n5,6\n\nMean,4\nSD,2\n", Options{}, "x=1|3|5 y=2|4|6"},
		{strings.Repeat("Gain,5\n", 12) + "t,u,v\n1,2,3\n4,5,6\n7,8,9\n", Options{}, "t=1|4|7 u=2|5|8 v=3|6|9"},
		{"Version\t2\nEnd\nx\ty\n0,5\t1,5\n1,5\t2,5\n", Options{}, "x=0.5|1.5 y=1.5|2.5"},
		{"b1 = 1 10 2.5 0.1\nb2 = 1 5 0.5 0.1\ny x\n1 2\n3 4\n5 6\n7 8\n", Options{}, "y=1|3|5|7 x=2|4|6|8"},
		{"x,y\ns,V\nms,mV\n1,2\n", Options{}, "x=1 y=2"},
		{"TOA5,CR1000\nt,n,U,T\nTS,RN,Volts,Deg C\n,,Min,Avg\n9:30,0,12,20\n", Options{}, `t="9:30" n=0 U=12 T=20`},
		{"k,x\n,mg\na,n.d.\nb,2\nc,3\n", Options{}, `k="a"|"b"|"c" x="n.d."|2|3`},
		{"Log\nx,y\ns,V\n1,2\nLog\nx,y\ns,V\n3,4\n5,6\n", Options{}, "x=1|3|5 y=2|4|6"},
		{"x,y\n1,2\n3,4\n\npeak,area\n7,8\n", Options{}, "x=1|3 y=2|4"},
		{"x,y\n1,2\n3,4\nPeaks\nat,area\n7,8\n", Options{}, "x=1|3 y=2|4"},
		{"x,y\n1,2\n3,4\n,\nPeaks,\nat,area\n7,8\n", Options{}, "x=1|3 y=2|4"},
		{"x,y\n1,2\n3,4\nlow,high\n7,8\n", Options{}, `x=1|3|"low"|7 y=2|4|"high"|8`},
		{"t,y\n9:30,2\n9:31,4\n\nMean,3\n", Options{}, `t="9:30"|"9:31" y=2|4`},
		{"Weights of the mice\nmass (g)\n1\n2\n", Options{}, "mass (g)=1|2"},
		{"Body mass\nn.d.\n1\n2\n", Options{}, `Body mass="n.d."|1|2`},
		{"\"Body mass\"\nlost\n1\n2\n", Options{}, `Body mass="lost"|1|2`},
		{"k,x\na,1\nb,2\n,\nMean,1.5\nSD,0.7\n", Options{}, `k="a"|"b" x=1|2`},
		{"k,x\nmin,1\nmax,2\n", Options{}, `k="min"|"max" x=1|2`},
		{"XYDATA\n1\t2\n3\t4\n[Setup]\n" + strings.Repeat("Gain\t5\n", 5), Options{}, "c1=1|3 c2=2|4"},
		{"k,x\n\nn,5\n\nmin,1\n\nmax,2\n", Options{}, `k="n"|"min"|"max" x=5|1|2`},
		{"Title,\nm,s\n1,2\n", Options{}, "m=1 s=2"},
		{"\"x\"\n\"1\" 0.5\n\"3\" 1\n", Options{}, "c1=1|3 x=0.5|1"},
		{"x\ty\na\t1\t2\nb\t3\t4\n", Options{}, `c1="a"|"b" x=1|3 y=2|4`},
		{"1.5 49\t2\n2.5 39\t4\n", Options{}, "c1=1.5|2.5 c2=49|39 c3=2|4"},
		{"\xb5;y\n1;2\n", Options{Encoding: "latin1"}, "µ=1 y=2"},
		{"Run 5\n\n1,2\n3,4\n", Options{}, "c1=1|3 c2=2|4"},
		{"1,2\n3,4\n", Options{Header: new(true)}, "1=3 2=4"},
		{"x,y\nu,v\n", Options{Header: new(false)}, `c1="x"|"u" c2="y"|"v"`},
		{"x,y\n1,2\n", Options{Names: ab}, "a=1 b=2"},
		{"5 5 5\n\"\n1 2\n", Options{Skip: 2, Names: ab}, "a=1 b=2"},
		{"# x y\n1 2\n", Options{}, "x=1 y=2"},
		{"Data: y x\n1 2\n", Options{}, "y=1 x=2"},
		{"Body height  Age\r\n1.5  60\r\n", Options{}, "Body height=1.5 Age=60"},
		{"h (cm) w [kg]\n1 2\n", Options{}, "h (cm)=1 w [kg]=2"},
		{"x,y\n", Options{}, "x= y="},
		{",x,x,x_2\n0,1,2,3\n", Options{}, "c1=0 x=1 x_3=2 x_2=3"},
		{"身高 (cm),e\u0301\n1,2\n", Options{}, "身高 (cm)=1 é=2"},
		{"x\ty\tz\n1\t\tNA\n\t2\t#N/A\n", Options{}, "x=1| y=|2 z=|"},
		{"x,y,z\n1,2\n3,4,5\n6\n", Options{Pad: true}, "x=1|3|6 y=2|4| z=|5|"},
		{"x,y\n1,2\n3,4\nSource: us\n", Options{Rows: 2}, "x=1|3 y=2|4"},
		{"k,x\na,1\nb,2\nTotal,3\n", Options{Rows: 3}, `k="a"|"b"|"Total" x=1|2|3`},
		{"k,x\na,1\nb,2\nTotal,9\n", Options{}, `k="a"|"b"|"Total" x=1|2|9`},
		{"x\n1,5\n2,5\n", Options{Separator: "none"}, "x=1.5|2.5"},
		{"x;y\n1.234;1\n", Options{Decimal: ","}, "x=1234 y=1"},
		{"x;y\n1.234;1\n", Options{Decimal: "."}, "x=1.234 y=1"},
		{"x,y\n\"12,34,567\",1'000.5\n", Options{}, "x=1234567 y=1000.5"},
		{"full name\nAnn Lee\n", Options{}, `full name="Ann Lee"`},
		{"id,tags\n1,a;b\n2,c;d\n", Options{}, `id=1|2 tags="a;b"|"c;d"`},
		{"c,x\n#ff0000,1\n#N/A,2\n", Options{}, `c="#ff0000"| x=1|2`},
		{"part,x\n5\" pipe,1\n'tis,2\n", Options{}, `part="5\" pipe"|"'tis" x=1|2`},
		{"x\n0x10\n1_0\n1e999\n1\ninf\nnan\n", Options{Header: new(true)}, `x="0x10"|"1_0"|"1e999"|1|inf|nan`},
	} {
		got, err := parse(c.text, c.opts)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, describe(got), c.text)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "the file is empty",
		"x,y\n1,2\n3\n4,5\n":                "t.csv, line 3: this row has 1 cell, but the table has 2 columns",
		"x,y\n1,2\n3,4,5\n6,7\n":            "line 3: this row has 3 cells",
		"x,y\n1,2\nSource\n3,4\n":           "rows=1 reads only",
		"x,y,z\n1,2\n3,4\n":                 "pad=true",
		"x,y\n1,5,2\n1,6,4\n":               "line 1: this line has 2 cells, but the rows below have 3",
		"x,y\n1\n2,3\n4,5\n":                "line 2: this line has 1 cell",
		"k,x\nBo\nAnn,3\nCy,5\n":            "line 2: this line has 1 cell",
		"k,x,y\nLee, A,1,2\nb,3,4\nc,5,6\n": "line 2: this line has 4 cells",
		"t,y\n9:30,1\n9:31,2\n9:32\n":       "line 4: this row has 1 cell",
		"x,y\n1,2\n3,4\n5\n":                "line 4: this row has 1 cell",
		"T (\xb0C),y\n1,2\n":                `encoding="windows-1252"`,
		"x\n1,5\n2,5\n":                     `separator="none"`,
		"Plate,1\n\n,1,2\nA,5,6\nB,7,8\n":   "skip=2, and header=true",
		"x,1\n2,3\n4,5\n":                   "header=true or header=false",
		"land,2019,2020\nA,1.5,2\n":         "header=true or header=false",
		"x,y\n1,2\n\"3,4\n5,6\n":            "line 3: a quote is opened",
		"x,y\n1,2\ncaf\xe9,3\n":             "line 3: the text is not in the UTF-8 encoding",
		"\ufeffx\n\xff\n":                   "line 2: the text is not in the UTF-8 encoding",
		"\x7fELF\x02\x01\x00":               "binary file",
		"\xd0\xcf\x11\xe0":                  "old .xls",
		"PK\x03\x04 and no more":            "damaged",
		"k,x\na,1\nb,2\nTotal,3\n":          "rows=2 to leave it out",
		"k,x\nmin,1\nmax,3\nTotal,4\n":      "rows=2 to leave it out",
		"k,x\na,1\nb,2\nSum,3\nSD,1\n":      `line 4: the row "Sum" holds the totals`,
		strings.Repeat("1,", 1<<20+1):       "1,000,000 columns",
	} {
		_, err := parse(text, Options{})
		assert.ErrorContains(t, err, want, prose.Brief(text, 20))
	}
}

func TestARowOfMeansIsPointedOut(t *testing.T) {
	file, err := parse("k,x\na,10\nb,14\nMean,12\nSD,2\n", Options{})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(file.Notes, ""), `the row "Mean" on line 4 holds the means of the rows above`)
	file, err = parse("name,age\nAnn,30\nBo,32\nMax,31\n", Options{})
	require.NoError(t, err)
	assert.Empty(t, file.Notes)
}

func TestOptionsAreChecked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	require.NoError(t, os.WriteFile(path, []byte("x,y\n1,2\n"), 0o600))
	for want, opts := range map[string]Options{
		"skip is a number":  {Skip: -1},
		"after the 9 lines": {Skip: 9},
		"rows is a number":  {Rows: -1},
		"separator must be": {Separator: "::"},
		"decimal must be":   {Decimal: ";"},
		"an empty name":     {Names: []string{"a", ""}},
		"names= has 1 name": {Names: []string{"a"}},
		"two columns":       {Names: []string{"a", "a"}},
		"no encoding":       {Encoding: "ansi"},
		"sheet= is for":     {Sheet: "a"},
	} {
		_, err := Load(t.Context(), path, opts)
		assert.ErrorContains(t, err, want)
	}
}

func TestLoadReportsMissingFilesAndCancellation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	_, err := Load(t.Context(), path, Options{})
	require.ErrorIs(t, err, os.ErrNotExist)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = read(ctx, inMemory([]byte("x\n1\n")), "t.csv", Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestDoubtfulCellsAreReportedWhenUsed(t *testing.T) {
	for text, want := range map[string]string{
		"a,x\n1,2\n\n3,oops\n5,6\n":    `t.csv, line 4, column 2 ("x"): "oops" is not a number`,
		"k,x\n1,n.d.\n1,2\n3,4\n":      `"n.d." is not a number`,
		"a;x\n1;1.234\n":               `decimal="." or decimal=","`,
		"a\tx\n1\t1,234\n":             `decimal="." or decimal=","`,
		"a\tx\n1\t1.234\n2\t1,5\n":     `"1.234" depends on which mark`,
		"a;x\n1;1,5\n2;2,5\n3;3.5\n":   `"3.5" depends on which mark`,
		"a,x\n1,red\n2,\x1b[1m\n3,4\n": `holds text such as "red"`,
	} {
		columns := mustParse(t, text).Columns()
		_, err := columns[0].Numbers()
		require.NoError(t, err)
		_, err = columns[1].Numbers()
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatIsPassedOverIsNoted(t *testing.T) {
	assert.Equal(t, []string{
		"passed over 1 line above the table, from line 1",
		`passed over the units on line 3: "s", "V"`,
		`repeated names in the header became "x_2"`,
		"passed over what is below the table, from line 7",
		"passed over 1 comment line among the rows",
	}, mustParse(t, "Title\nx,x\ns,V\n1,2\n# 3,4\n5,6\nEnd\n").Notes)
}

func TestChunksKeepRowsAndLinesInStep(t *testing.T) {
	const rows = 12_000
	for _, end := range []string{"\n", "\r\n", "\r"} {
		var text strings.Builder
		text.WriteString("i,note,size\n")
		for i := range rows {
			fmt.Fprintf(&text, "%d,\"a \"\"%d\"\",\nb\",x\n# it's 5,\" long\n%d,plain,5\" pipe\n", i, i, i)
		}
		got := mustParse(t, strings.ReplaceAll(text.String(), "\n", end))
		require.Equal(t, 2*rows, got.Len())
		for i := range rows {
			require.Equal(t, strconv.Itoa(i), got.Columns()[0].Text(2*i))
			require.Equal(t, fmt.Sprintf("a \"%d\",\nb", i), got.Columns()[1].Text(2*i))
			require.Equal(t, fmt.Sprintf("line %d of t.csv", 2+4*i), got.Locate(2*i))
		}
	}
}

func TestTypesFollowTheWholeFile(t *testing.T) {
	got := mustParse(t, "i,code,x\n"+strings.Repeat("1,007,low\n", 2000)+strings.Repeat("1,A7,2\n", 3000))
	assert.True(t, got.Columns()[1].IsText())
	assert.Equal(t, "007", got.Columns()[1].Text(0))
	assert.False(t, got.Columns()[2].IsText())
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := make([]string, 50_000)
	for i := range cells {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		point := random.IntN(len(digits) + 1)
		cells[i] = "-"[:i%2] + digits[:point] + "." + digits[point:]
	}
	got, err := mustParse(t, strings.Join(cells, "\n")).Columns()[0].Numbers()
	require.NoError(t, err)
	for i, cell := range cells {
		want, err := strconv.ParseFloat(cell, 64)
		require.NoError(t, err)
		require.Equal(t, want, got.Data[i], cell)
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, size := range [][2]int{{1_000_000, 21}, {200, 50_000}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			var text []byte
			for range size[0] {
				for range size[1] {
					text = append(strconv.AppendFloat(text, random.NormFloat64(), 'f', 6, 64), ',')
				}
				text[len(text)-1] = '\n'
			}
			path := filepath.Join(b.TempDir(), "t.csv")
			require.NoError(b, os.WriteFile(path, text, 0o600))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := Load(b.Context(), path, Options{})
				require.NoError(b, err)
			}
		})
	}
}

func TestPickingKeepsLinesAndStrays(t *testing.T) {
	file := mustParse(t, "k,x\na,1\n\nb,oops\nc,3\n")

	clean, err := file.PickRows([]int{2, 0})
	require.NoError(t, err)
	clean, err = clean.PickColumns("x")
	require.NoError(t, err)
	x, err := clean.Columns()[0].Numbers()
	require.NoError(t, err)
	assert.Equal(t, []float64{3, 1}, x.Data)
	assert.Equal(t, "line 5 of t.csv", clean.Locate(0))

	dirty, err := file.PickRows([]int{1})
	require.NoError(t, err)
	_, err = dirty.Columns()[1].Number(0)
	require.ErrorContains(t, err, "line 4, column 2")
	assert.Equal(t, []string{"oops"}, dirty.Columns()[1].Texts())

	_, err = file.PickRows([]int{3})
	require.EqualError(t, err, "there is no row 3 in a table of 3 rows")
	_, err = file.PickColumns("y")
	require.EqualError(t, err, `the table has no column "y"; it has "k", "x"`)
}
