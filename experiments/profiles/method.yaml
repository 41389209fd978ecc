# What all experiments with the paper's network share. The classes' defaults are the paper's sizes.
model:
  class_path: autodv_exp.paper.module.PaperModule
data:
  class_path: autodv_exp.paper.data.module.TaughtSubsets
  teacher: {}
  encoding: {}
  augmentation: {}
model.architecture: {}
trainer:
  use_distributed_sampler: false # the data module deals its packed batches to the ranks
  num_sanity_val_steps: 0
  enable_model_summary: false
  logger:
    class_path: autodv_exp.runner.logging.Wandb
  callbacks: # λ(t) and best.ckpt do not depend on this list
    - class_path: autodv_exp.paper.callbacks.MapPictures
profiles:
  paper: paper.yaml
  cpu: cpu.yaml
  exact: exact.yaml
  quick: quick.yaml
  smoke: smoke.yaml
