"""Training: the one loop, configs, run folders and model folders."""
