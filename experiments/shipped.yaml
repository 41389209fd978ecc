# All of the shipped model: the layout network of pretrain.yaml, and then the merge network that finds its clusters.
base: pretrain.yaml
model:
  epochs: {merges: 150}
  learning_rates: {merges: 0.005}
data:
  rows: {merges: [60, 4096], large_merges: [4200, 20000]}
  merge_prior: {classes: 14, shapes: 28, table: 14, continuum: 16, noise: 4, cloud: 20}
trainer: {max_epochs: 330, check_val_every_n_epoch: 110}
profiles:
  smoke:
    model: {epochs: {merges: 1}, merge_cases: 3}
    data:
      rows: {merges: [100, 200], large_merges: [200, 300]}
    trainer: {max_epochs: 3, check_val_every_n_epoch: 3}
