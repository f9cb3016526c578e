"""Draws turn time against depth."""

import json
import sys

import matplotlib.pyplot as plt

if __name__ == "__main__":
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for name, times in json.loads(sys.argv[2]).items():
        axes.plot([int(depth) for depth in times], list(times.values()), "o:" if "alone" in name else "o-", label=name)
    axes.set(
        xscale="log", yscale="log", xlabel="Earlier turns in the conversation", ylabel="Median milliseconds a turn"
    )
    axes.set_xticks([1, 20, 200, 1000], ["1", "20", "200", "1,000"])
    axes.set_yticks(ticks := [0.5, 1, 2, 5, 10, 20, 50], map(str, ticks))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(sys.argv[1], dpi=130)
