"""The `restore` defense undoes typos and disguises."""
