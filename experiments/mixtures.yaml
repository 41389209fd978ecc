# Appendices O and Q: ten sets of two Gaussian clusters, taught by default UMAP.
base: profiles/method.yaml
data:
  teacher: {method: umap, trials: 0, min_nmi: 0}
  train: {datasets: [{name: clusters, clusters: 2}], count: 10, max_rows: 1500}
  test: {datasets: [{name: clusters, clusters: 9, seed: 1}], count: 1, max_rows: 1500}
trainer.max_epochs: 10
profiles:
  cpu:
    data: {train.max_rows: 300, test.max_rows: 400}
    trainer.max_epochs: 20
  smoke:
    data:
      train: {count: 3, min_rows: 60, max_rows: 60}
      test: {min_rows: 60, max_rows: 60}
    trainer.max_epochs: 2
