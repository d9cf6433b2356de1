// Command gen writes the assembly of package simd and the Go that declares it. Run go generate in that package.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mmcloughlin/avo/printer"

	"gdsh/internal/linalg/simd/gen/vec"
)

func main() {
	dir := flag.String("dir", "..", "the `folder` of package simd")
	flag.Parse()
	for _, isa := range []vec.ISA{vec.AVX2{}, vec.AVX512{}} {
		if err := generate(isa, *dir); err != nil {
			log.Fatal(err)
		}
	}
}

func generate(isa vec.ISA, dir string) error {
	f := vec.NewFile(isa)
	f.ConstraintExpr("!purego")
	for _, k := range kernels {
		if err := f.Define(k.name+isa.Name(), k.signature, k.body); err != nil {
			return err
		}
	}
	file, err := f.Compile()
	if err != nil {
		return err
	}
	config := printer.Config{Name: "gdsh/internal/linalg/simd/gen", Pkg: "simd"}
	assembly, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	stubs, err := printer.NewStubs(config).Print(file)
	if err != nil {
		return err
	}
	source, err := format.Source(withTable(stubs, isa))
	if err != nil {
		return err
	}
	path := filepath.Join(dir, strings.ToLower(isa.Name())+"_amd64")
	return errors.Join(os.WriteFile(path+".s", assembly, 0o644), os.WriteFile(path+".go", source, 0o644))
}

// withTable adds to the declarations a function that gathers them.
func withTable(stubs []byte, isa vec.ISA) []byte {
	const clause = "package simd\n"
	source := bytes.Replace(stubs, []byte(clause), []byte(clause+"\nimport \"gdsh/internal/ir/op\"\n"), 1)
	source = fmt.Appendf(source, "\nfunc assembly%s() *assembly {\n", isa.Name())
	source = fmt.Appendf(source, "a := &assembly{lanes: %d}\n", isa.Lanes())
	for _, shape := range tiles[isa] {
		source = fmt.Appendf(source, "a.tiles = append(a.tiles, tile{%d, %d})\n", shape.rows, shape.vectors*isa.Lanes())
	}
	for _, k := range kernels {
		source = fmt.Appendf(source, "a.%s = %s%s\n", k.field, k.name, isa.Name())
	}
	return append(source, "return a\n}\n"...)
}
