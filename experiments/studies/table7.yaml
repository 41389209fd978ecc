title: "Table 7: the size of the positional encoding"
class_path: autodv_exp.evaluation.studies.comparison.Sweep
init_args:
  experiment: small.yaml
  method: AutoDV-tSNE
  factor: data.encoding.size
  values: [8, 16, 32, 64, 128]
  methods: [t-SNE*]
  cases: {train: {split: train}, test: {split: test}}
  published:
    train nmi: {8: 76.83, 16: 77.70, 32: 78.52, 64: 78.18, 128: 78.12, t-SNE*: 80.39}
    train sc: {8: 57.43, 16: 57.75, 32: 57.10, 64: 57.34, 128: 57.24, t-SNE*: 54.23}
    test nmi: {8: 78.41, 16: 77.15, 32: 81.78, 64: 82.48, 128: 73.24, t-SNE*: 86.28}
    test sc: {8: 64.61, 16: 61.50, 32: 62.30, 64: 62.43, 128: 60.07, t-SNE*: 67.25}
profiles:
  exact: {seeds: [0, 1, 2]} # on five training sets, seeds differ as much as most settings
  smoke: {values: [128]}
