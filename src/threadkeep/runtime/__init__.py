"""The runtime: one turn is claim, route, load, run the agent, commit."""
