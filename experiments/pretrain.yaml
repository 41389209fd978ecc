# The layout network. shipped.yaml adds the merge network, and docs/model.md is their card.
model:
  class_path: autodv_exp.pretraining.module.LayoutModule
  epochs: {edges: 50, landmarks: 43, refinement: 1}
  learning_rates: {edges: 0.004, end_to_end: 0.0008, landmarks: 0.008, refinement: 0.02}
  worth:
    nmi: 1.0
    seen: 0.2
    rho: 0.04
    false_gap: -1.5
    true_gap: 1.0
    outliers_apart: 0.03
    false_clusters: -1.0
    tears: -0.5
    bends: -0.3
data:
  class_path: autodv_exp.pretraining.data.Cases
  steps: 100
  rows: {edges: [100, 1500], landmarks: [120, 4096], refinement: [5500, 9000], validation: [200, 3000]}
  train: {classes: 22, continuum: 20, noise: 7} # the synthetic prior; the profiles add real sources
  validation: {continuum: 24, noise: 6}
trainer:
  accelerator: cpu
  max_epochs: 94
  gradient_clip_val: 0.2
  limit_val_batches: 16 # for the log; the run ends by scoring all validation cases
  check_val_every_n_epoch: 47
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
        baron_human_2k: 3
        baron_mouse: 3
        campbell_200: 0.3
        zilionis_lung: 1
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
        cells_guo: 0.3
        cells_treutlein: 0.2
        cells_hsmm: 0.2
        cells_mixology_rna: 0.3
        cells_mixology_ninecell: 0.4
        cells_mixology_lines: 0.6
        genotypes_h3n2: 0.3
        table_mfeat_fou: 1.5
        table_mfeat_fac: 1.5
        table_mfeat_zer: 1.5
        pixels_mfeat_pix: 1.5
        series_arrowhead: 0.3
        series_italypowerdemand: 0.4
        series_gunpoint: 0.2
        table_ames: 1.5
        table_hill_cells: 0.3
        table_hpc: 0.3
        text_googlenews: 4
        text_snippets: 2.5
        text_agnews: 2
      validation:
        mnist: 14
        mnist_pixels: 8
        cbmc: 7
        pbmc_facs: 4
        pbmc68k_reduced: 5
        optdigits: 8
        vehicle: 3
        mammographic: 1
        zoo: 2
        australian: 2
        glass: 2
        text_tweets: 7
        text_biomedical: 8
        series_acsf1: 3
  paper: *full
  smoke:
    model: {epochs: {edges: 1, landmarks: 1, refinement: 1}}
    data:
      steps: 1
      rows: {edges: [100, 200], landmarks: [100, 200], refinement: [4200, 4300], validation: [100, 200]}
      train: {sklearn_digits: 10}
      validation: {sklearn_wine: 1, continuum: 1, noise: 1}
    trainer: {max_epochs: 3, check_val_every_n_epoch: 3, log_every_n_steps: 1}
