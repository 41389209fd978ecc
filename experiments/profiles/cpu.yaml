# The best that two cores train. docs/paper-method.md says what each departure from the paper is for.
model:
  architecture: {gin_layers: 12, gin_width: 32, layers: 1, heads: 2, feedforward: 64, aggregation: mean, scale_inputs: true}
  learning_rate: 2.0e-3
  warmup: 0.03
  shared_scale: true
  target_scale: 2.5
data:
  teacher: {trials: 10, tsne_iterations: 300, umap_epochs: 100, exact_tsne: true}
  encoding: {size: 16, sign: l2, neighbours: 15, bandwidths: [0.3], shared_bandwidth: 1.0}
  node_budget: 450
trainer:
  accelerator: cpu
  max_epochs: 30
  check_val_every_n_epoch: 10
  gradient_clip_val: 1.0
