# Table 3: learn on three single-cell studies, and test on a fourth.
base: profiles/method.yaml
data:
  train: {datasets: &studies [baron_human, campbell, pbmc68k], count: 2918}
  validation: {datasets: *studies, count: 30, seed: 1}
  test: {datasets: [mouse_retina], count: 113, seed: 2}
local: # stand-ins: parts of the three training studies, and two other studies for the test
  data:
    train: {datasets: &parts [baron_human_2k, campbell_200, pbmc68k_reduced, pbmc_facs]}
    validation: {datasets: *parts}
    test: {datasets: [mouse_bladder, worm_neuron]}
profiles:
  cpu:
    data:
      train: {count: 320, searched: 20, max_rows: 350}
      validation: &validation {count: 12, searched: 0, max_rows: 1000}
      test: &test {count: 44, max_rows: 1500}
    trainer: {max_epochs: 16, check_val_every_n_epoch: 4}
  exact:
    data:
      train: {count: 20, max_rows: 350}
      validation: *validation
      test: *test
  quick:
    data:
      teacher.trials: 8
      train: {count: 16, max_rows: 300}
      validation: {count: 4, max_rows: 300}
      test: {count: 12, max_rows: 400}
      augmentation: {min_share: 0.4, drop: 0.25}
    trainer.max_epochs: 50
  smoke: # no genes: it trains on scikit-learn's digits and tests on its breast cancer table, which are bundled
    data:
      train: {datasets: [sklearn_digits], count: 4, max_rows: 160}
      validation: {datasets: [sklearn_digits], count: 1, max_rows: 160}
      test: {datasets: [sklearn_breast_cancer], count: 2, max_rows: 160}
