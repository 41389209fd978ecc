title: "Table 4: UCI tables, split by subset and with whole tables held out"
base: table2
init_args:
  projection: 512
  seeds: []
  methods: # Table 2 alone has rows for the exact profile and the plain sum
    [t-SNE*, UMAP*, t-SNE, UMAP, PCA, PCA (trained), AE, p-UMAP, i-tSNE, i-UMAP, AutoDV-tSNE, AutoDV-UMAP, AutoDV]
parts:
  by_subset:
    title: Split by subset, as in the paper, so that test rows are seen in training
    init_args:
      experiment: tabular.yaml
      published:
        nmi: {t-SNE*: 30.92 ± 12.2, UMAP*: 24.80 ± 16.2, t-SNE: 23.53 ± 11.2, UMAP: 15.13 ± 12.1, PCA: 10.96 ± 11.56, AE: 5.17 ± 11.0, p-UMAP: 14.11 ± 11.8, i-tSNE: 8.00 ± 10.6, i-UMAP: 10.56 ± 12.6, AutoDV-tSNE: 33.45 ± 21.6, AutoDV-UMAP: 35.15 ± 34.5}
        nmi_precision: {p-UMAP: 57.08 ± 30.8, i-tSNE: 27.96 ± 32.2, i-UMAP: 50.89 ± 51.7, AutoDV-tSNE: 121.3 ± 40.3, AutoDV-UMAP: 129.0 ± 93.2}
        sc: {t-SNE*: 44.42 ± 10.0, UMAP*: 64.46 ± 15.9, t-SNE: 43.87 ± 10.6, UMAP: 61.81 ± 19.1, PCA: 63.87 ± 25.46, AE: 75.4 ± 6.6, p-UMAP: 75.26 ± 9.7, i-tSNE: 77.11 ± 16.9, i-UMAP: 76.68 ± 16.5, AutoDV-tSNE: 48.25 ± 10.7, AutoDV-UMAP: 64.28 ± 9.7}
        sc_precision: {p-UMAP: 171.2 ± 22.0, i-tSNE: 178.1 ± 44.2, i-UMAP: 179.7 ± 40.9, AutoDV-tSNE: 110.0 ± 12.5, AutoDV-UMAP: 106.4 ± 32.3}
  held_out:
    title: Whole tables held out
    init_args:
      experiment: tabular_held_out.yaml
      published: {}
