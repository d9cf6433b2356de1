# Swing a pendulum up from rest with a motor too weak to lift it directly, using the least effort.
n = 500; duration = 10; h = duration/n
sym angle[n + 1], speed[n + 1], torque[n]

# The laws of motion tie each moment to the next, by the midpoint rule.
swing = minimize(h*sum(torque^2), from={angle: linspace(0, pi, n + 1)}, subject_to={
  position: angle[1:] == angle[:-1] + h*(speed[1:] + speed[:-1])/2,
  momentum: speed[1:] == speed[:-1] + h*(torque - sin((angle[1:] + angle[:-1])/2)),
  start: [angle[0] == 0, speed[0] == 0],
  upright: [angle[-1] == pi, speed[-1] == 0],
  motor: -0.45 <= torque <= 0.45})
swing

time = linspace(0, duration, n + 1)
plot(time, swing.at.angle, xlabel="time", ylabel="angle")

assert swing.converged and swing.violation < 1e-12
assert min(swing.at.angle) < -0.5               # it has to swing back first
assert max(abs(swing.at.torque)) == 0.45        # and the motor runs at its limit
