title: "Precision against the size of the network"
class_path: autodv_exp.evaluation.studies.comparison.Sweep
init_args:
  method: AutoDV-UMAP
  factor: model.architecture.gin_width # the transformer is as wide as all GINs together
  values: [32, 64, 128, 256]
  methods: [UMAP*]
  measures: [nmi, nmi_precision]
  curve: nmi_precision
  axis: width of a GIN
profiles:
  cpu: {values: [8, 16, 32, 64]}
  smoke: {values: [8]}
