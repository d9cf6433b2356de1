# The descent loop of the textbooks, three ways: as statements, as one formula, and built in.

f(w) = (w - 0.5)^2 + 2 + sin(4*w)
lr = 0.01

w = 0
for steps in range(1000) {
  dw = -lr*f'(w)
  if abs(dw) < 1e-4 { break }
  w = w + dw
}
print("by hand:", w, "after", steps, "steps")

# iterate runs as machine code, and keeps the path.
path = iterate({w: w - lr*f'(w)}, from={w: 0}, until=abs(lr*f'(w)) < 1e-4)
plot(f, path)

run = descend(f, from=0, lr=lr)
run

assert w ~= run.at.w and path.last.w ~= run.at.w
assert steps == run.steps
