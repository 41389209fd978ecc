# Table 2: learn on features of MNIST and Fashion-MNIST, and test on those of CIFAR-10.
base: profiles/method.yaml
data:
  train: {datasets: [mnist, fashion_mnist], count: 500}
  validation: {datasets: [mnist, fashion_mnist], count: 20, seed: 1}
  test: {datasets: [cifar10], count: 50, seed: 2}
profiles:
  cpu: # from 6,000 images of each set, as encoding them all would take hours
    data:
      train:
        datasets: &seen [{name: mnist, rows: 6000}, {name: fashion_mnist, rows: 6000}]
        count: 640
        searched: 40
        min_rows: 150
        max_rows: 350
      validation: &validation {datasets: *seen, searched: 0, max_rows: 1000}
      test: &test {datasets: [{name: cifar10, rows: 6000}], count: 30, max_rows: 1500}
    trainer.max_epochs: 10 # the last is kept: an earlier one can score more on the training sources, and less on others
  exact: # the searched subsets of the cpu profile
    data:
      train: {datasets: *seen, count: 40, min_rows: 150, max_rows: 350}
      validation: *validation
      test: *test
  quick:
    data:
      train: {count: 40, min_rows: 150, max_rows: 450}
      validation: {count: 10, max_rows: 1000}
      test: {count: 30, max_rows: 1500}
      augmentation: {min_share: 0.4, drop: 0.25}
    trainer.max_epochs: 50
  smoke:
    data:
      train: {datasets: [sklearn_digits], count: 4, max_rows: 160}
      validation: {datasets: [sklearn_digits], count: 1, max_rows: 160}
      test: {datasets: [sklearn_digits], count: 2, max_rows: 160}
