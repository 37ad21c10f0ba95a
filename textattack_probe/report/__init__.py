"""Pages, plots, terminal tables and exports, made from stored runs."""
