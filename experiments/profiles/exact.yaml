# The paper profile with only its sizes shrunk, for two cores. Its teachers are those of the cpu profile.
model:
  architecture: {aggregation: degree, gin_width: 16, layers: 2, feedforward: 128}
data:
  teacher: {trials: 10, tsne_iterations: 300, umap_epochs: 100, exact_tsne: true}
  encoding: {size: 32}
  node_budget: 450
trainer:
  accelerator: cpu
  max_epochs: 100
  check_val_every_n_epoch: 20
