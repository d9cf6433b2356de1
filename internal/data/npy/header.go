package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

type header struct {
	rank, rows, cols int
	byColumns        bool
	size             int // of an entry, in bytes
	decode           func([]byte) float64
}

func readHeader(file io.Reader) (h header, err error) {
	var start [len(magic) + 4]byte // then come the version and the length of the text
	if _, err := io.ReadFull(file, start[:]); err != nil || string(start[:len(magic)]) != magic {
		return h, errDamaged
	}
	length := int(binary.LittleEndian.Uint16(start[len(magic)+2:]))
	if start[len(magic)] > 1 {
		length += 2 // the rest of a length of four bytes, which is zero for any array of plain numbers
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(file, text); err != nil {
		return h, errDamaged
	}
	shape := regexp.MustCompile(`'shape': *\(([\d, L]*)\)`).FindSubmatch(text)
	if shape == nil {
		return h, errDamaged
	}
	sizes := strings.FieldsFunc(string(shape[1]), func(r rune) bool { return r < '0' || r > '9' })
	if len(sizes) > 2 {
		return h, fmt.Errorf("its shape is (%s), and arrays here have at most two axes; reshape it first", shape[1])
	}
	dims := [2]int{1, 1}
	for axis, size := range sizes {
		if dims[axis], err = strconv.Atoi(size); err != nil {
			return h, errDamaged
		}
	}
	h = header{rank: len(sizes), rows: dims[0], cols: dims[1]}
	h.byColumns = regexp.MustCompile(`'fortran_order': *True`).Match(text)
	if dtype := regexp.MustCompile(`'descr': *'([<>|])([fiub])(\d)'`).FindSubmatch(text); dtype != nil {
		h.size, h.decode = int(dtype[3][0]-'0'), decoder(dtype[1][0] == '>', string(dtype[2])+string(dtype[3]))
	}
	if h.decode == nil {
		return h, errors.New("its entries are not real numbers of a usual size; save it after .astype(float)")
	}
	return h, nil
}

// decoder returns what reads an entry of a type such as "f8", or nil.
func decoder(bigEndian bool, dtype string) func([]byte) float64 {
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	return map[string]func([]byte) float64{
		"f8": func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
		"f4": func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
		"f2": func(b []byte) float64 { return half(order.Uint16(b)) },
		"i8": func(b []byte) float64 { return float64(int64(order.Uint64(b))) },
		"i4": func(b []byte) float64 { return float64(int32(order.Uint32(b))) },
		"i2": func(b []byte) float64 { return float64(int16(order.Uint16(b))) },
		"i1": func(b []byte) float64 { return float64(int8(b[0])) },
		"u8": func(b []byte) float64 { return float64(order.Uint64(b)) },
		"u4": func(b []byte) float64 { return float64(order.Uint32(b)) },
		"u2": func(b []byte) float64 { return float64(order.Uint16(b)) },
		"u1": func(b []byte) float64 { return float64(b[0]) },
		"b1": func(b []byte) float64 { return float64(min(b[0], 1)) },
	}[dtype]
}

// half returns the value of an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
