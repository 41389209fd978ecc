# The paper's sizes, for GPUs. The paper does not say how its GIN aggregates: see docs/paper-method.md.
model.architecture.aggregation: degree
trainer:
  devices: auto # all GPUs, each with a batch of data.node_budget rows
  max_epochs: 100
  precision: bf16-mixed
  log_every_n_steps: 10
data:
  workers: 4
