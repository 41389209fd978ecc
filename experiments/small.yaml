# Appendix L's small setting: five training sets of five classes, and the other five classes of CIFAR-10 for the test.
base: image.yaml
data:
  train:
    datasets:
      - {name: mnist, classes: &first [0, 1, 2, 3, 4]}
      - {name: mnist, classes: &last [5, 6, 7, 8, 9]}
      - {name: fashion_mnist, classes: *first}
      - {name: fashion_mnist, classes: *last}
      - {name: cifar10, classes: *first}
    count: 5
    min_rows: 3000
  test: {datasets: [{name: cifar10, classes: *last}], count: 1, min_rows: 3000}
profiles:
  cpu: # five test samples, for a spread
    data:
      train: {min_rows: 300, max_rows: 300}
      validation: {count: 4}
      augmentation: {min_share: 1, drop: 0} # it would encode every step anew, and so teach the network all signs
      test: {count: 5, min_rows: 300, max_rows: 300}
    trainer: {max_epochs: 100, check_val_every_n_epoch: 25}
  smoke:
    data:
      train: {datasets: [{name: sklearn_digits, classes: *first}], count: 2, min_rows: 60, max_rows: 60}
      validation: {min_rows: 60, max_rows: 60}
      test: {datasets: [{name: sklearn_digits, classes: *last}], min_rows: 60, max_rows: 60}
