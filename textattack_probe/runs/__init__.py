"""What a run or a training keeps on disk. Nothing here imports PyTorch."""
