# For two cores. docs/paper-method.md says what each departure from the paper is for.
model:
  architecture: {gin_width: 16, layers: 3, width: 64, feedforward: 128, aggregation: mean, scale_inputs: true}
  learning_rate: 2.0e-3
  warmup: 0.03
data:
  teacher: {trials: 15, tsne_iterations: 300, umap_epochs: 100, compatibility_layout: false}
  encoding: {size: 16}
  node_budget: 450
trainer:
  accelerator: cpu
  max_epochs: 30
  check_val_every_n_epoch: 10
  gradient_clip_val: 1.0
