"""The benchmark's workloads, as users of other tools would write them, and the code that times them."""
