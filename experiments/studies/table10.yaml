title: "Table 10: the number of training subsets"
class_path: autodv_exp.evaluation.studies.comparison.Sweep
init_args:
  method: AutoDV-UMAP
  factor: data.train.count
  values: [10, 50, 500, 1000]
  methods: [UMAP*]
  measures: [nmi, nmi_precision, sc]
  curve: nmi_precision
  axis: training subsets
  published:
    nmi: {10: 57.19, 50: 58.72, 500: 73.28, 1000: 74.17, UMAP*: 80.45}
    sc: {10: 51.11, 50: 52.01, 500: 70.41, 1000: 71.30, UMAP*: 68.54}
profiles:
  cpu: # each about as many steps, and validated at the end
    values: [10, 40, 160, 640]
    in_step: {trainer.max_epochs: &epochs [640, 160, 40, 10], trainer.check_val_every_n_epoch: *epochs}
  exact: # as at cpu, only the first 40 are searched
    values: [10, 40, 160, 640]
    in_step:
      data.train.searched: [null, null, 40, 40]
      trainer.max_epochs: [400, 100, 40, 10]
      trainer.check_val_every_n_epoch: [80, 20, 20, 10]
  quick: {values: [2, 5, 15, 40]}
  smoke: {values: [1, 2]}
