title: "Table 3: genes, as given and after the usual preprocessing"
base: table2
init_args:
  projection: 512
  seeds: []
  methods: # Table 2 alone has rows for the exact profile and the plain sum
    [t-SNE*, UMAP*, t-SNE, UMAP, PCA, PCA (trained), AE, p-UMAP, i-tSNE, i-UMAP, AutoDV-tSNE, AutoDV-UMAP, AutoDV]
parts:
  raw:
    title: The matrix as given, as in the paper
    init_args:
      experiment: gene.yaml
      published:
        nmi: {t-SNE*: 32.73 ± 30.3, UMAP*: 28.85 ± 34.7, t-SNE: 15.67 ± 21.9, UMAP: 22.45 ± 33.2, PCA: 9.27 ± 5.0, AE: 5.21 ± 5.9, p-UMAP: 24.78 ± 15.1, i-tSNE: 4.80 ± 3.5, i-UMAP: 13.98 ± 7.9, AutoDV-tSNE: 33.22 ± 28.7, AutoDV-UMAP: 33.03 ± 25.0}
        nmi_precision: {p-UMAP: 93.38 ± 72.9, i-tSNE: 35.42 ± 29.7, i-UMAP: 52.50 ± 61.1, AutoDV-tSNE: 102.7 ± 36.7, AutoDV-UMAP: 111.9 ± 60.2}
        sc: {t-SNE*: 34.43 ± 4.6, UMAP*: 47.98 ± 20.1, t-SNE: 35.84 ± 13.3, UMAP: 57.00 ± 24.9, PCA: 34.10 ± 7.6, AE: 73.18 ± 27.3, p-UMAP: 65.58 ± 15.3, i-tSNE: 54.70 ± 1.6, i-UMAP: 61.51 ± 6.0, AutoDV-tSNE: 47.11 ± 10.8, AutoDV-UMAP: 47.98 ± 12.2}
        sc_precision: {p-UMAP: 151.5 ± 53.8, i-tSNE: 161.1 ± 17.8, i-UMAP: 160.3 ± 26.2, AutoDV-tSNE: 110.4 ± 30.1, AutoDV-UMAP: 112.5 ± 22.1}
  pca:
    title: Log-normalised, 50 principal components
    init_args:
      experiment: gene_pca.yaml
      published: {}
