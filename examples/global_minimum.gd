# Descent finds the valley it starts in. globalmin proves which valley is the deepest.
f(w) = (w - 0.5)^2 + 2 + sin(4*w)
best = globalmin(f)
best
assert best.proved and best.complete
assert best.at.w ~= 1.10170114035
assert f(-0.2905) > best.value + 0.2      # where descent from 0 ends

# Shubert's function has hundreds of local minima in this square, and 18 of them are global.
wave(t) = sum(k*cos((k + 1)*t + k) for k in range(1, 6))
shubert = globalmin(wave(x)*wave(y), over=-10..10)
shubert
assert shubert.value ~= -186.7309088
assert len(shubert.minimizers) == 18

# Fitting a frequency is a classic trap for local methods. Here no start is needed.
times = linspace(0, 5, 40)
signal = 2*sin(3*times + 1) + 0.05*sin(17*times)
misfit(size, rate, phase) = sum((size*sin(rate*times + phase) - signal)^2)
tone = globalmin(misfit, over={size: 0..5, rate: 0..10, phase: -pi..pi})
tone
assert tone.proved and abs(tone.at.rate - 3) < 0.01
