package native

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"gdsh/internal/ir/op"
)

const hostName, unaryName, binaryName, runName = "op", "unary", "binary", "run"

// ErrUnavailable reports a processor that wazero has no compiler for.
var ErrUnavailable = errors.New("there is no native code for this processor")

// engine is made on first use, so that a script without a hot loop pays nothing for it.
var engine = sync.OnceValues(func() (wazero.Runtime, error) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return nil, ErrUnavailable
	}
	ctx := context.Background()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().WithDebugInfoEnabled(false))
	const integer, float = api.ValueTypeI32, api.ValueTypeF64
	result := []api.ValueType{float}
	_, err := r.NewHostModuleBuilder(hostName).
		NewFunctionBuilder().WithGoFunction(api.GoFunc(callUnary), []api.ValueType{integer, float}, result).
		Export(unaryName).
		NewFunctionBuilder().WithGoFunction(api.GoFunc(callBinary), []api.ValueType{integer, float, float}, result).
		Export(binaryName).
		Instantiate(ctx)
	return r, err
})

func callUnary(_ context.Context, stack []uint64) {
	stack[0] = api.EncodeF64(op.Op(stack[0]).Unary()(api.DecodeF64(stack[1])))
}

func callBinary(_ context.Context, stack []uint64) {
	stack[0] = api.EncodeF64(op.Op(stack[0]).Binary()(api.DecodeF64(stack[1]), api.DecodeF64(stack[2])))
}

// A Kernel is a compiled loop. It is safe for concurrent use.
type Kernel struct {
	loop    *Loop
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// Compile returns l as machine code. It fails where the system does not let a program make any.
func Compile(l *Loop) (*Kernel, error) {
	r, err := engine()
	if err != nil {
		return nil, err
	}
	module, err := r.CompileModule(context.Background(), l.module())
	if err != nil {
		return nil, fmt.Errorf("compiling a loop: %w", err)
	}
	k := &Kernel{l, r, module}
	runtime.AddCleanup(k, release, api.Closer(module))
	return k, nil
}

func release(c api.Closer) { _ = c.Close(context.Background()) } // there is no one to tell of a failure

// An Instance is a kernel with memory of its own. It serves one goroutine at a time.
type Instance struct {
	Point []float64 // the states, room for a row, and the fixed inputs
	Rows  []float64 // what each step of the next call reads
	Trace []float64 // the states after each step of the last call

	kernel *Kernel // whose code must outlive the instance
	run    api.Function
	stack  [1]uint64
}

// NewInstance returns an instance of k.
func (k *Kernel) NewInstance() (*Instance, error) {
	module, err := k.runtime.InstantiateModule(context.Background(), k.module, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, fmt.Errorf("starting a loop: %w", err)
	}
	l := k.loop
	bytes, _ := module.Memory().Read(0, module.Memory().Size())
	// Both processors are little-endian, as WebAssembly is, and this memory never grows or moves.
	memory := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(bytes))), l.memoryLen())
	copy(memory[l.pointLen():], l.Constants)
	in := &Instance{
		Point: memory[:l.pointLen()], Rows: memory[l.rowsOffset():l.traceOffset()], Trace: memory[l.traceOffset():],
		kernel: k, run: module.ExportedFunction(runName),
	}
	runtime.AddCleanup(in, release, api.Closer(module))
	return in, nil
}

// Run takes so many steps, at most the loop's MaxSteps, and returns how many it took before the loop stopped.
func (in *Instance) Run(steps int) (taken int) {
	in.stack[0] = uint64(steps)
	if err := in.run.CallWithStack(context.Background(), in.stack[:]); err != nil {
		panic(err) // the code has no instruction that traps within MaxSteps
	}
	return int(uint32(in.stack[0]))
}
