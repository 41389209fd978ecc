# The merge network alone, on the shipped layout network: autodv fit --config merges.yaml
base: shipped.yaml
model:
  start: shipped
  epochs: {edges: 0, landmarks: 0}
trainer: {max_epochs: 150, check_val_every_n_epoch: 150}
profiles:
  smoke:
    model: {epochs: {edges: 0, landmarks: 0}}
    trainer: {max_epochs: 1}
