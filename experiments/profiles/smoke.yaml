# Runs every step in seconds, and learns next to nothing.
model:
  architecture: {gin_layers: 2, gin_width: 8, layers: 1, width: 32, feedforward: 32}
  learning_rate: 3.0e-3
data:
  teacher: {trials: 2, tsne_iterations: 90, umap_epochs: 30, compatibility_layout: false}
  encoding: {size: 8}
  node_budget: 320
  jobs: 1
trainer:
  accelerator: cpu
  max_epochs: 2
  check_val_every_n_epoch: 2
  log_every_n_steps: 1
