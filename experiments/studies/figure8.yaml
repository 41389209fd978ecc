title: "Figure 8: positional encodings, sign rules and losses"
class_path: autodv_exp.evaluation.studies.comparison.Sweep
init_args:
  experiment: small.yaml
  method: AutoDV-tSNE
  methods: [t-SNE*]
parts:
  encoding:
    title: (a) Positional encodings, with no sign rule
    init_args:
      overrides: {data.encoding.sign: none}
      factor: data.encoding.kind
      values: {SVD: svd, LapPE-V: lap_v, LapPE-VS: lap_vs, NMF: nmf, RRWP: rrwp, SignNet: signnet}
    profiles:
      smoke: {values: {SignNet: signnet}}
  sign:
    title: (b) Sign rules
    init_args:
      factor: data.encoding.sign
      values: [random, sum, l0, l1, l2, linf]
    profiles:
      smoke: {values: [l0]}
  seed:
    title: The same run from other seeds, as a yardstick for (a), (b) and Tables 7 and 9
    init_args:
      factor: seed_everything
      values: [0, 1, 2, 3]
    profiles:
      smoke: {values: [0]}
  loss:
    title: (c) Losses
    init_args:
      experiment: image.yaml
      method: AutoDV-UMAP
      methods: [UMAP*]
      factor: model.loss
      values:
        Eq. 8: null  # the default for a UMAP teacher, and so Table 2's run
        KL: {class_path: autodv_exp.paper.losses.KL}
        BCE: {class_path: autodv_exp.paper.losses.BCE}
        local only: {class_path: autodv_exp.paper.losses.Local}
        global only: {class_path: autodv_exp.paper.losses.Global}
        MSE: &mse {class_path: autodv_exp.paper.losses.MSE}
    profiles:
      smoke: {values: {Eq. 8: null, MSE: *mse}}
