"""What a run or a training keeps on disk."""
