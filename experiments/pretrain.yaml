# The shipped model. docs/model.md is its card.
model:
  class_path: autodv_exp.pretraining.module.LayoutModule
  epochs: {edges: 90, sketch: 21, growth: 1}
  learning_rates: {edges: 0.004, sketch_classes: 0.004, sketch_plain: 0.02, growth_classes: 0.01, growth_plain: 0.03}
  worth: {nmi: 1.0, seen: 0.19, rho: 0.19, false_clusters: -1.0, tears: -1.0, bends: -0.5}
data:
  class_path: autodv_exp.pretraining.data.Cases
  steps: 200
  rows: {edges: [60, 1800], sketch: [130, 3000], growth: [4500, 16000], validation: [300, 2500]}
  train: {classes: 24, continuum: 9, noise: 12} # the synthetic prior; the profiles add real sources
  validation: {continuum: 8, noise: 8}
trainer:
  accelerator: cpu
  max_epochs: 112
  check_val_every_n_epoch: 28
  num_sanity_val_steps: 0
  enable_model_summary: false
  logger:
    class_path: autodv_exp.runner.logging.Wandb
profiles:
  cpu: &full
    data:
      train:
        fashion_mnist: 13
        fashion_mnist_pixels: 5
        baron_human_2k: 5
        baron_mouse: 5
        campbell_200: 0.5
        zilionis_lung: 2
        letter: 9
        appendicitis: 0.3
        automobile: 0.5
        flare: 1
        heart_cleveland: 0.7
        heart_statlog: 1
        hepatitis: 0.4
        ionosphere: 1
        led7digit: 0.5
        lymphography: 0.5
        mushroom: 1.5
        phoneme: 0.7
        pima: 0.4
        twonorm: 0.7
      validation:
        mnist: 12
        mnist_pixels: 6
        cbmc: 5
        pbmc_facs: 3
        pbmc68k_reduced: 4
        optdigits: 6
        vehicle: 2
        mammographic: 1
        zoo: 1
        australian: 1
        glass: 1
  paper: *full
  smoke:
    model: {epochs: {edges: 1, sketch: 1, growth: 1}, pairs: 1}
    data:
      steps: 2
      rows: {edges: [100, 200], sketch: [100, 200], growth: [4200, 4300], validation: [100, 200]}
      train: {sklearn_digits: 10}
      validation: {sklearn_wine: 1, continuum: 1, noise: 1}
    trainer: {max_epochs: 3, check_val_every_n_epoch: 3, log_every_n_steps: 1}
