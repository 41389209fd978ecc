title: "Table 13: further measures on UCI tables"
base: table11
init_args:
  experiment: tabular.yaml
  published:
    trust@1: {t-SNE*: 98.41, UMAP*: 91.11, t-SNE: 98.23, UMAP: 97.78, AutoDV-tSNE: 91.31, AutoDV-UMAP: 86.50}
    trust@10: {t-SNE*: 97.56, UMAP*: 90.18, t-SNE: 97.39, UMAP: 97.26, AutoDV-tSNE: 90.22, AutoDV-UMAP: 84.17}
    trust@50: {t-SNE*: 95.47, UMAP*: 85.95, t-SNE: 95.77, UMAP: 94.12, AutoDV-tSNE: 89.39, AutoDV-UMAP: 81.98}
    continuity@1: {t-SNE*: 98.51, UMAP*: 93.22, t-SNE: 98.52, UMAP: 98.62, AutoDV-tSNE: 95.95, AutoDV-UMAP: 93.11}
    continuity@10: {t-SNE*: 97.90, UMAP*: 89.99, t-SNE: 97.94, UMAP: 97.60, AutoDV-tSNE: 94.75, AutoDV-UMAP: 90.10}
    continuity@50: {t-SNE*: 96.30, UMAP*: 84.67, t-SNE: 96.85, UMAP: 93.58, AutoDV-tSNE: 93.29, AutoDV-UMAP: 86.29}
    rank_correlation: {t-SNE*: 55.10, UMAP*: 35.19, t-SNE: 55.43, UMAP: 46.99, AutoDV-tSNE: 58.59, AutoDV-UMAP: 40.10}
    knn_accuracy@1: {t-SNE*: 94.61, UMAP*: 94.26, t-SNE: 94.34, UMAP: 93.73, AutoDV-tSNE: 94.49, AutoDV-UMAP: 94.69}
    knn_accuracy@10: {t-SNE*: 93.88, UMAP*: 94.25, t-SNE: 93.59, UMAP: 93.70, AutoDV-tSNE: 94.37, AutoDV-UMAP: 94.39}
    knn_accuracy@50: {t-SNE*: 91.95, UMAP*: 91.36, t-SNE: 91.81, UMAP: 90.81, AutoDV-tSNE: 92.67, AutoDV-UMAP: 93.20}
    nmi: {t-SNE*: 30.92, UMAP*: 24.80, t-SNE: 23.53, UMAP: 15.13, AutoDV-tSNE: 33.45, AutoDV-UMAP: 35.15}
    sc: {t-SNE*: 44.42, UMAP*: 64.46, t-SNE: 43.87, UMAP: 61.81, AutoDV-tSNE: 48.25, AutoDV-UMAP: 64.28}
    overlap@1: {t-SNE*: 30.01, UMAP*: 9.45, t-SNE: 31.18, UMAP: 17.30, AutoDV-tSNE: 21.76, AutoDV-UMAP: 19.51}
    overlap@10: {t-SNE*: 46.81, UMAP*: 28.56, t-SNE: 47.46, UMAP: 43.09, AutoDV-tSNE: 31.64, AutoDV-UMAP: 24.31}
    overlap@50: {t-SNE*: 58.94, UMAP*: 38.40, t-SNE: 59.72, UMAP: 54.81, AutoDV-tSNE: 46.30, AutoDV-UMAP: 33.16}
    jaccard@1: {t-SNE*: 30.01, UMAP*: 9.45, t-SNE: 31.18, UMAP: 17.30, AutoDV-tSNE: 21.76, AutoDV-UMAP: 19.51}
    jaccard@10: {t-SNE*: 35.74, UMAP*: 20.23, t-SNE: 36.50, UMAP: 31.59, AutoDV-tSNE: 24.49, AutoDV-UMAP: 18.44}
    jaccard@50: {t-SNE*: 45.82, UMAP*: 26.97, t-SNE: 46.71, UMAP: 41.26, AutoDV-tSNE: 35.07, AutoDV-UMAP: 23.48}
