# The paper's sizes, for a GPU.
trainer:
  max_epochs: 100
  precision: bf16-mixed
  log_every_n_steps: 10
data:
  workers: 4
