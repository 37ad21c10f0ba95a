"""The engine of `check` and `audit`: plan, run, store and measure. `api` is its public face."""
