# The layout network. shipped.yaml adds the merge network, and docs/model.md is their card.
model:
  class_path: autodv_exp.pretraining.module.LayoutModule
  epochs: {edges: 100, landmarks: 80}
  learning_rates: {edges: 0.004, end_to_end: 0.0008, landmarks: 0.008}
  worth:
    nmi: 1.0
    seen: 0.2
    rho: 0.04
    false_gap: -1.8
    true_gap: 1.0
    outliers_apart: 0.03
    false_clusters: -1.0
    tears: -0.5
    bends: -0.3
data:
  class_path: autodv_exp.pretraining.data.Cases
  steps: 100
  rows: {edges: [100, 2500], landmarks: [120, 4096], validation: [200, 3000]}
  train: {classes: 22, continuum: 20, noise: 7} # the synthetic prior; the profiles add real sources
  validation: {continuum: 24, noise: 6}
trainer:
  accelerator: cpu
  max_epochs: 180
  gradient_clip_val: 0.2
  limit_val_batches: 16 # for the log; the run ends by scoring all validation cases
  check_val_every_n_epoch: 90
  num_sanity_val_steps: 0
  enable_model_summary: false
  logger:
    class_path: autodv_exp.runner.logging.Wandb
profiles:
  cpu: &full
    data:
      train:
        fashion_mnist: 9
        fashion_mnist_pixels: 3
        baron_human_2k: 4.5
        baron_mouse: 4.5
        letter: 3
        appendicitis: 0.2
        automobile: 0.3
        flare: 0.5
        heart_cleveland: 0.4
        heart_statlog: 0.5
        hepatitis: 0.2
        ionosphere: 0.6
        led7digit: 0.3
        lymphography: 0.3
        mushroom: 0.8
        phoneme: 0.3
        pima: 0.2
        twonorm: 0.4
        table_mfeat_fou: 1.5
        table_mfeat_fac: 1.5
        table_mfeat_zer: 1.5
        pixels_mfeat_pix: 1.5
        text_googlenews: 4
        text_snippets: 2.5
        text_agnews: 2
      validation:
        mnist: 14
        mnist_pixels: 8
        cbmc: 12
        optdigits: 8
        vehicle: 3
        mammographic: 1
        zoo: 2
        australian: 2
        glass: 2
        text_tweets: 7
        text_biomedical: 8
  paper: *full
  smoke:
    model: {epochs: {edges: 1, landmarks: 1}}
    data:
      steps: 1
      rows: {edges: [100, 200], landmarks: [100, 200], validation: [100, 200]}
      train: {sklearn_digits: 10}
      validation: {sklearn_wine: 1, continuum: 1, noise: 1}
    trainer: {max_epochs: 2, check_val_every_n_epoch: 2, log_every_n_steps: 1}
