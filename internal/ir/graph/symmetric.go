package graph

// Derivatives count the entries of a symmetric matrix as independent. To keep a search among the matrices that were
// declared, a function is made to see only their symmetric parts, and a positive definite one is given that domain.

// SymmetricPart returns (a + a.T)/2.
func SymmetricPart(a *Node) *Node { return Mul(Half, Add(a, Transpose(a))) }

// Definite returns Sylvester's criterion: guards that hold where a symmetric a of known size is positive definite.
func Definite(a *Node, text string) []Guard {
	guards := make([]Guard, a.Shape.Dims[0].N)
	for k := range guards {
		corner := Run(Fixed(0), Fixed(k+1))
		guards[k] = Guard{Need: NeedPositive, Arg: Det(Index(a, Place{corner, corner})), Text: text}
	}
	return guards
}

// Symmetrise replaces each matrix in the point x that f declares symmetric by its symmetric part.
func (f *Function) Symmetrise(x []float64) {
	for _, p := range f.params {
		for i, n := 0, p.Shape.Dims[0].N; p.Structure != General && i < n; i++ {
			for j := range i {
				x[i*n+j] = (x[i*n+j] + x[j*n+i]) / 2
				x[j*n+i] = x[i*n+j]
			}
		}
		x = x[p.Shape.Len():]
	}
}
