# The shipped model, trained further on a folder of one's own: make pretrain DATA=DIR START=shipped
base: pretrain.yaml
model:
  start: shipped
  epochs: {edges: 0, landmarks: 8}
  learning_rates: {end_to_end: 0.0005, landmarks: 0.003}
data:
  rows: {landmarks: [120, 2500]}
trainer: {max_epochs: 8}
profiles:
  smoke:
    data: {rows: {landmarks: [100, 200]}}
    trainer: {max_epochs: 1}
