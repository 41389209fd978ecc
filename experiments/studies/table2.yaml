title: "Table 2: images, trained on MNIST and Fashion-MNIST and tested on CIFAR-10"
init_args:
  experiment: image.yaml
  methods:
    [t-SNE*, UMAP*, t-SNE, UMAP, PCA, PCA (trained), AE, p-UMAP, i-tSNE, i-UMAP, AutoDV-tSNE, AutoDV-UMAP, AutoDV]
  seeds: [0, 1, 2]
  measures: [nmi, nmi_precision, sc, sc_precision]
  gallery: 4
  published:
    nmi: {t-SNE*: 77.04 ± 8.8, UMAP*: 80.45 ± 6.6, t-SNE: 71.71 ± 13.5, UMAP: 79.72 ± 6.7, PCA: 15.97 ± 6.9, AE: 6.08 ± 3.8, p-UMAP: 15.58 ± 7.6, i-tSNE: 5.38 ± 2.1, i-UMAP: 3.63 ± 1.7, AutoDV-tSNE: 68.70 ± 9.0, AutoDV-UMAP: 73.28 ± 7.6}
    nmi_precision: {p-UMAP: 18.54 ± 5.4, i-tSNE: 10.41 ± 25.4, i-UMAP: 4.40 ± 2.1, AutoDV-tSNE: 89.37 ± 7.8, AutoDV-UMAP: 91.05 ± 5.3}
    sc: {t-SNE*: 63.32 ± 9.5, UMAP*: 68.54 ± 6.6, t-SNE: 47.24 ± 9.9, UMAP: 67.61 ± 6.79, PCA: 34.51 ± 2.5, AE: 42.85 ± 8.7, p-UMAP: 43.84 ± 8.5, i-tSNE: 39.34 ± 5.2, i-UMAP: 40.50 ± 6.5, AutoDV-tSNE: 55.15 ± 6.6, AutoDV-UMAP: 70.41 ± 7.1}
    sc_precision: {p-UMAP: 62.63 ± 7.2, i-tSNE: 62.65 ± 8.6, i-UMAP: 58.10 ± 11.1, AutoDV-tSNE: 88.60 ± 14.4, AutoDV-UMAP: 103.0 ± 8.6}
profiles:
  paper:
    methods: &with_plain_sum
      [t-SNE*, UMAP*, t-SNE, UMAP, PCA, PCA (trained), AE, p-UMAP, i-tSNE, i-UMAP, AutoDV-tSNE, AutoDV-UMAP,
       {name: AutoDV-tSNE (plain sum), method: AutoDV-tSNE, overrides: &sum {model.architecture.aggregation: sum}},
       {name: AutoDV-UMAP (plain sum), method: AutoDV-UMAP, overrides: *sum}, AutoDV]
  cpu:
    methods: [t-SNE*, UMAP*, t-SNE, UMAP, PCA, PCA (trained), AE, p-UMAP, i-tSNE, i-UMAP, AutoDV-tSNE, AutoDV-UMAP,
              {name: AutoDV-tSNE (exact), method: AutoDV-tSNE, profile: exact},
              {name: AutoDV-UMAP (exact), method: AutoDV-UMAP, profile: exact},
              {name: "AutoDV-tSNE (exact, plain sum)", method: AutoDV-tSNE, profile: exact, overrides: *sum},
              {name: "AutoDV-UMAP (exact, plain sum)", method: AutoDV-UMAP, profile: exact, overrides: *sum}, AutoDV]
    baselines: {width: 128, epochs: 4} # of many subsets, each a step
  exact:
    methods: *with_plain_sum
    baselines: &few {width: 128, epochs: 50}
  quick: {baselines: *few}
  smoke:
    seeds: []
    baselines: {width: 16, epochs: 2, learning_rates: [0.003]}
    gallery: 1
