# The demo, on scikit-learn's bundled digits: learn on the classes 0 to 4, and test on 5 to 9.
base: profiles/method.yaml
data:
  teacher.method: umap
  train:
    datasets: &seen
      - {name: sklearn_digits, classes: [0, 1, 2, 3, 4]}
      - {name: sklearn_digits, classes: [0, 1, 2]}
      - {name: sklearn_digits, classes: [1, 2, 3, 4]}
      - {name: sklearn_digits, classes: [0, 2, 3, 4]}
    count: 16
    min_rows: 150
    max_rows: 300
  validation: {datasets: *seen, count: 3, min_rows: 150, max_rows: 300, seed: 1}
  test:
    datasets:
      - {name: sklearn_digits, classes: [5, 6, 7, 8, 9]}
      - {name: sklearn_digits, classes: [5, 6, 7]}
      - {name: sklearn_digits, classes: [6, 7, 8, 9]}
    count: 6
    min_rows: 150
    max_rows: 300
profiles:
  cpu: # each further process, and UMAP's other layout, would be compiled anew
    data: {teacher: {trials: 4, compatibility_layout: true}, train.searched: 4, validation.searched: 0, jobs: 1}
    trainer.max_epochs: 30
  smoke:
    data:
      train: {count: 2, min_rows: 60, max_rows: 60}
      validation: {count: 1, min_rows: 60, max_rows: 60}
      test: {count: 1, min_rows: 60, max_rows: 60}
