"""A travel desk: small agents that plan one trip together."""
