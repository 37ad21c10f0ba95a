"""The steps of `textattack-probe audit`: plan, run, store and measure. The command is the public face."""
