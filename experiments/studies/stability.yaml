title: "Theorem 1: how far the map moves as the rows are perturbed"
class_path: autodv_exp.evaluation.studies.stability.Stability
init_args:
  experiment: image.yaml
  methods: [AutoDV-tSNE, AutoDV-UMAP, PCA, AutoDV]
  levels: [0.0001, 0.001, 0.01, 0.1, 0.3]
profiles:
  cpu: {count: 4, profile: exact}
  quick: {count: 4}
  smoke: {count: 2, levels: [0.001, 0.1]}
