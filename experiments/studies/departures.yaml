title: "From the exact profile to cpu, one change at a time"
class_path: autodv_exp.evaluation.studies.comparison.Cumulative
init_args:
  method: AutoDV-tSNE
  start: exact
  values: # the second is Table 2's run at exact, and the last its run at cpu
    plain sum: {model.architecture.aggregation: sum}
    + messages over the degree (exact): {model.architecture.aggregation: degree}
    + 640 subsets, 10 epochs:
      data.train: {count: 640, searched: 40}
      trainer: {max_epochs: 10, check_val_every_n_epoch: 10}
    + a higher rate, warmed up and clipped:
      model: {learning_rate: 2.0e-3, warmup: 0.03}
      trainer.gradient_clip_val: 1.0
    + a target of one scale, times 2.5: {model.shared_scale: true, model.target_scale: 2.5}
    + a mean of the other rows: {model.architecture.aggregation: mean}
    + graphs on each row's own scale: {data.encoding.neighbours: 15}
    + one shared encoding: {data.encoding.shared_bandwidth: 1.0}
    + an encoding of unit size: {model.architecture.scale_inputs: true}
    + the l2 sign rule: {data.encoding.sign: l2}
    + one deep GIN:
      data.encoding.bandwidths: [0.3]
      model.architecture: {gin_layers: 12, gin_width: 32}
    + a smaller transformer and encoding (cpu):
      data.encoding.size: 16
      model.architecture: {layers: 1, heads: 2, feedforward: 64}
  methods: [t-SNE*, PCA]
  measures: [nmi, nmi_precision]
profiles:
  smoke:
    start: smoke
    values: {plain sum: {}, + messages over the degree: {model.architecture.aggregation: degree}}
