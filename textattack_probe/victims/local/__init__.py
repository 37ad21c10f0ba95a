"""Victims that run in this process: Hugging Face networks, pipelines and estimators."""
