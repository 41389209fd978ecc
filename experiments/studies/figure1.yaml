title: "Figure 1: how t-SNE and UMAP depend on their setting"
class_path: autodv_exp.evaluation.studies.sensitivity.Sensitivity
init_args:
  experiments: [image.yaml, gene.yaml, tabular.yaml]
  settings: [2, 3, 5, 8, 15, 30, 50, 100, 200]
profiles:
  cpu: {count: 2, settings: [2, 5, 15, 30, 80], overrides: {data.test.min_rows: 250, data.test.max_rows: 400}}
  smoke: {experiments: [image.yaml], count: 1, settings: [5]}
