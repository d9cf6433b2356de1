# The least effort that swings a damped pendulum through one radian, in 5,000 time steps with bounded torque.
n = 5000; h = 2/n; sym angle[n + 1], speed[n + 1], torque[n]
motion = [angle[1:] == angle[:-1] + h*speed[:-1],
    speed[1:] == speed[:-1] + h*(torque - sin(angle[:-1]) - speed[:-1]/10)]
minimize(h*sum(torque^2), subject_to=[motion[0], motion[1], -1.5 <= torque <= 1.5,
    angle[0] == 0, speed[0] == 0, angle[-1] == 1, speed[-1] == 0]).value
