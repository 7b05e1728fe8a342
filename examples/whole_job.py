"""Train a tree, drive an emulated chassis with it over a serial port, and validate the log."""

import evosweep

trained = evosweep.train(seed=1, out="policy.json")
print(trained.policy.rules())
print(f"Coverage in the simulator: {evosweep.evaluate('policy.json').coverage:.1%}")

with evosweep.emulate(seed=7) as chassis:  # for a real robot, give its port instead
    run = evosweep.run("policy.json", port=chassis.port)

validation = evosweep.validate(run.log, policy="policy.json", seed=7)
print(f"{run.steps} steps, {validation.coverage_odometry:.1%} by odometry: {validation.verdict}")
