title: "Convergence: how maps settle as they see more of the data"
class_path: autodv_exp.evaluation.studies.convergence.Convergence
init_args:
  datasets: [mnist_pixels, fashion_mnist_pixels, olivetti_pixels]
  fractions: [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  seeds: 10
profiles:
  cpu: {rows: 1500, seeds: 5}
  smoke: {datasets: [sklearn_digits], rows: 150, fractions: [0.5, 0.75, 1.0], seeds: 2}
