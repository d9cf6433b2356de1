# A bowl with a ripple: descent finds whichever valley it starts in.
f(w) = (w-0.5)^2 + 2 + sin(4*w)
print("f'(w) =", diff(f))

left = descend(f, from=0, lr=0.01, eps=1e-4, nmax=1000)
left
plot(left, over=-3..3)
assert left.steps == 37 and abs(left.at.w + 0.290499) < 1e-6

right = descend(f, from=3)
assert right.steps == 71 and abs(right.at.w - 2.426428) < 1e-6

# A range is a random start within it.
descend(f, from=-3..3)

# Several valleys mean that some chord passes under the curve.
chords = convex(f, over=-3..3, method="sample")
chords
plot(chords)
assert chords.verdict == "not convex"
