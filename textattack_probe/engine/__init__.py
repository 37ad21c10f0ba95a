"""The engine plans a run, attacks its examples and verifies each success. `api` is its public face."""
