title: "How the GIN aggregates: by the degree, or as a plain sum"
class_path: autodv_exp.evaluation.studies.comparison.Sweep
init_args: # at exact and paper these are Table 2's runs, which here need no UMAP
  method: AutoDV-tSNE
  factor: model.architecture.aggregation
  values: {AutoDV-tSNE: degree, AutoDV-tSNE (plain sum): sum}
  seeds: [0, 1, 2]
  methods: [t-SNE*, PCA]
  measures: [nmi, nmi_precision]
  gallery: 4
profiles:
  smoke: {seeds: [], gallery: 0}
