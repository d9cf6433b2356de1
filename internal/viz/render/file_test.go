package render

import (
	"bytes"
	"encoding/xml"
	"flag"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var galleryDir = flag.String("gallery", "", "write the gallery's files to this folder, to look at")

func file(t testing.TB, p Picture, format Format) []byte {
	var out bytes.Buffer
	_, err := NewScene(p).Write(&out, format)
	require.NoError(t, err)
	return out.Bytes()
}

func TestFilesAreWellFormed(t *testing.T) {
	for name, p := range gallery(t) {
		svg := file(t, p, SVG)
		require.NoError(t, xml.Unmarshal(svg, new(struct{})), name)
		assert.Contains(t, string(svg), p.Panels[0].X.Label+"</text>", name)
		assert.Less(t, len(svg), 300_000, name)
		if *galleryDir != "" {
			for _, format := range []Format{PNG, SVG, PDF} {
				path := filepath.Join(*galleryDir, name+"."+string(format))
				require.NoError(t, os.WriteFile(path, file(t, p, format), 0o644))
			}
		}
	}
}

func TestFilesRepeatExactly(t *testing.T) {
	p := startsPicture(t)
	p.Panels = append(p.Panels, p.Panels[0])
	for format, magic := range map[Format]string{PNG: "\x89PNG", SVG: "<?xml", PDF: "%PDF-"} {
		first := file(t, p, format)
		assert.True(t, bytes.HasPrefix(first, []byte(magic)), format)
		assert.True(t, bytes.Equal(first, file(t, p, format)), format)
		assert.False(t, bytes.Contains(first, []byte("Date (D:")), format)
	}
}

func TestPNGShowsEachSeries(t *testing.T) {
	img, err := png.Decode(bytes.NewReader(file(t, ratesPicture(), PNG)))
	require.NoError(t, err)
	counts := map[color.Color]int{}
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			counts[img.At(x, y)]++
		}
	}
	for _, colour := range palette[:3] {
		assert.Greater(t, counts[colour.file], img.Bounds().Dx())
	}
	assert.Zero(t, counts[palette[3].file])
}

func TestPDFShadesAreUpright(t *testing.T) {
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		t.Skip("pdftoppm is not installed")
	}
	p := single("", "", "", contours(t, func(_, y float64) float64 { return y }, Range{0, 1}, Range{0, 1}))
	convert := exec.CommandContext(t.Context(), "pdftoppm", "-png", "-r", "72")
	convert.Stdin = bytes.NewReader(file(t, p, PDF))
	out, err := convert.Output()
	require.NoError(t, err)
	img, err := png.Decode(bytes.NewReader(out))
	require.NoError(t, err)
	high, _, _, _ := img.At(usualWidth/2, img.Bounds().Dy()/4).RGBA()
	low, _, _, _ := img.At(usualWidth/2, img.Bounds().Dy()*3/4).RGBA()
	assert.Greater(t, high, low)
}

func TestLabelsAreDrawnOrReported(t *testing.T) {
	p := single("θ₀ ŷ ∇ Привет 学习", "ש", "")
	for format, want := range map[Format]string{PNG: "ש习学", PDF: "ש习学", SVG: ""} {
		missing, err := NewScene(p).Write(new(bytes.Buffer), format)
		require.NoError(t, err)
		assert.Equal(t, want, string(missing), format)
	}
	assert.Contains(t, string(file(t, p, SVG)), p.Title)
}

func TestSVGEscapesText(t *testing.T) {
	svg := file(t, single("</text><script>&\x00\uffff", "", ""), SVG)
	require.NoError(t, xml.Unmarshal(svg, new(struct{})))
	assert.Contains(t, string(svg), "&lt;/text&gt;&lt;script&gt;&amp;��")
}

func TestUnknownFormat(t *testing.T) {
	_, err := NewScene(Picture{}).Write(new(bytes.Buffer), "gif")
	assert.ErrorContains(t, err, "use png, svg or pdf")
}
