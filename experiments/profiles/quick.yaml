# A shorter run than cpu's, on few subsets. docs/paper-method.md says what each departure from the paper is for.
model:
  architecture: {gin_layers: 7, gin_width: 32, layers: 2, feedforward: 128, aggregation: mean, scale_inputs: true}
  learning_rate: 2.0e-3
  warmup: 0.03
  shared_scale: true
  target_scale: 2.5
data:
  teacher: {trials: 15, tsne_iterations: 300, umap_epochs: 100, compatibility_layout: false}
  encoding: {size: 32, bandwidths: [0.02, 0.06], shared_bandwidth: 0.5}
  node_budget: 450
trainer:
  accelerator: cpu
  max_epochs: 30
  check_val_every_n_epoch: 10
  gradient_clip_val: 1.0
