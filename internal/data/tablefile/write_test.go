package tablefile

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/ir/array"
)

func requireRoundTrip(t *testing.T, written *table.Table) {
	t.Helper()
	var text strings.Builder
	require.NoError(t, WriteCSV(t.Context(), &text, written))
	again, err := parse(text.String(), Options{})
	require.NoError(t, err, "%q", text.String())
	require.Equal(t, describe(written), describe(again), "%q", text.String())
}

func TestFormulasStayText(t *testing.T) {
	written := mustNew(t,
		table.Texts("=name", []string{"=1+1", "@cmd", "\t+x", "007", ""}),
		table.Numbers("x", []float64{-1, 0.1, 1e300, math.Inf(-1), array.Missing()}))
	var text strings.Builder
	require.NoError(t, WriteCSV(t.Context(), &text, written))
	assert.Equal(t, "'=name,x\n'=1+1,-1\n'@cmd,0.1\n\"'\t+x'\",1e+300\n'007,-inf\nNA,NA\n", text.String())
}

func TestTextThatCannotReadBackIsRefused(t *testing.T) {
	err := WriteCSV(t.Context(), new(strings.Builder), mustNew(t, table.Texts("a", []string{"x\ry"})))
	assert.ErrorContains(t, err, `row 0, column "a": "x\ry" would not read back`)
}

func TestRandomTablesReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{
		"a", "é", "e\u0301", "身", "1", "2019", ".", ",", ";", "|", " ", "\t", "\n", `"`, "'", "=", "-", "#", "NA",
		"nan", "Total", "sep=", "\ufeff", "\u00a0", "\x1b", ":", "s", "V", "2024-01-31", "0:30", "(", ")",
	}
	word := func() (text string) {
		for range 1 + random.IntN(3) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	number := func() float64 {
		choices := []float64{
			array.Missing(), math.NaN(), math.Inf(1), math.Copysign(0, -1), 1, 2, 1.234, 2020,
			math.Float64frombits(random.Uint64()), random.NormFloat64(),
		}
		return choices[random.IntN(len(choices))]
	}
	for range 8000 {
		rows, columns, taken := random.IntN(5), make([]*table.Column, 1+random.IntN(3)), map[string]bool{}
		for j := range columns {
			name := norm.NFC.String(word())
			if taken[name] {
				name += "c" + strconv.Itoa(j)
			}
			taken[name] = true
			texts, numbers := make([]string, rows), make([]float64, rows)
			for i := range rows {
				numbers[i] = number()
				if random.IntN(5) > 0 {
					texts[i] = word()
				}
			}
			columns[j] = []*table.Column{table.Texts(name, texts), table.Numbers(name, numbers)}[random.IntN(2)]
		}
		requireRoundTrip(t, mustNew(t, columns...))
	}
}

// FuzzLoad checks that any bytes give an error or a table, which prints harmlessly and can be saved.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"x,y\n1,2\n", "Title\n\na;b\n1,5;\"x\ny\"\n", "# x y\r1 2\r", "sep=|\na|'=1\n", "\xff\xfex\x00\n\x001\x00",
	} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		opts := Options{Skip: int(flags & 1), Pad: flags&2 != 0, Rows: int(flags >> 2 & 3)}
		if flags&16 != 0 {
			opts.Header = new(flags&32 != 0)
		}
		got, err := parse(text, opts)
		if err != nil {
			require.Equal(t, prose.OneLine(err.Error()), err.Error())
			return
		}
		shown := strings.ReplaceAll(got.Render(0), "\n", "")
		require.Equal(t, prose.OneLine(shown), shown)
		for _, c := range got.Columns() {
			if _, err := c.Numbers(); err != nil && !c.IsText() {
				return // such a file is open to interpretation again
			}
		}
		requireRoundTrip(t, got.Table)
	})
}

func mustNew(t *testing.T, columns ...*table.Column) *table.Table {
	t.Helper()
	made, err := table.New(columns...)
	require.NoError(t, err)
	return made
}

func TestFilesOfTheFirstReleaseLoadAsTheyDid(t *testing.T) {
	for text, want := range map[string]string{
		"'2019,'2020\n1,2\n":                   "2019=1 2020=2",
		"k,x\nV,\ns,\n\"End of data\",1\nm,\n": `k="V"|"s"|"End of data"|"m" x=||1|`,
		"x,k\n,(a)\n1,b\nNA,NA\n,Source\n":     `x=|1|| k="(a)"|"b"||"Source"`,
		"a,b\nu,v\n2024-01-31,9:30\n":          `a="u"|"2024-01-31" b="v"|"9:30"`,
		"k,x\n'=1,oops\n'Total,2\nc,3\n":       `k="=1"|"Total"|"c" x="oops"|2|3`,
	} {
		assert.Equal(t, want, describe(mustParse(t, text)))
	}
}
