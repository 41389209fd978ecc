title: "Table 12: further measures on genes"
base: table11
init_args:
  experiment: gene.yaml
  published:
    trust@1: {t-SNE*: 56.46, UMAP*: 53.67, t-SNE: 53.74, UMAP: 54.34, AutoDV-tSNE: 53.63, AutoDV-UMAP: 53.75}
    trust@10: {t-SNE*: 55.88, UMAP*: 53.78, t-SNE: 53.59, UMAP: 54.01, AutoDV-tSNE: 54.47, AutoDV-UMAP: 54.32}
    trust@50: {t-SNE*: 58.76, UMAP*: 55.20, t-SNE: 55.65, UMAP: 55.12, AutoDV-tSNE: 57.72, AutoDV-UMAP: 56.68}
    continuity@1: {t-SNE*: 74.24, UMAP*: 48.20, t-SNE: 68.71, UMAP: 63.53, AutoDV-tSNE: 69.06, AutoDV-UMAP: 55.27}
    continuity@10: {t-SNE*: 74.52, UMAP*: 56.79, t-SNE: 69.52, UMAP: 66.48, AutoDV-tSNE: 70.33, AutoDV-UMAP: 60.01}
    continuity@50: {t-SNE*: 78.03, UMAP*: 61.82, t-SNE: 72.26, UMAP: 63.74, AutoDV-tSNE: 73.79, AutoDV-UMAP: 62.73}
    rank_correlation: {t-SNE*: 38.75, UMAP*: 10.58, t-SNE: 23.28, UMAP: 5.07, AutoDV-tSNE: 48.67, AutoDV-UMAP: 29.37}
    triplet: {t-SNE*: 63.29, UMAP*: 54.02, t-SNE: 58.07, UMAP: 52.63, AutoDV-tSNE: 64.04, AutoDV-UMAP: 58.03}
    knn_accuracy@1: {t-SNE*: 90.34, UMAP*: 85.54, t-SNE: 81.16, UMAP: 85.47, AutoDV-tSNE: 91.37, AutoDV-UMAP: 92.89}
    knn_accuracy@10: {t-SNE*: 92.81, UMAP*: 90.35, t-SNE: 87.08, UMAP: 90.20, AutoDV-tSNE: 92.58, AutoDV-UMAP: 94.27}
    knn_accuracy@50: {t-SNE*: 91.02, UMAP*: 90.01, t-SNE: 86.31, UMAP: 89.89, AutoDV-tSNE: 91.23, AutoDV-UMAP: 92.15}
    nmi: {t-SNE*: 32.73, UMAP*: 28.85, t-SNE: 15.67, UMAP: 22.45, AutoDV-tSNE: 33.22, AutoDV-UMAP: 33.03}
    sc: {t-SNE*: 34.43, UMAP*: 47.98, t-SNE: 35.84, UMAP: 47.98, AutoDV-tSNE: 47.11, AutoDV-UMAP: 47.98}
    overlap@1: {t-SNE*: 0.70, UMAP*: 0.91, t-SNE: 0.32, UMAP: 1.55, AutoDV-tSNE: 0.21, AutoDV-UMAP: 0.14}
    overlap@10: {t-SNE*: 2.83, UMAP*: 3.06, t-SNE: 1.97, UMAP: 3.87, AutoDV-tSNE: 2.07, AutoDV-UMAP: 1.74}
    overlap@50: {t-SNE*: 13.24, UMAP*: 10.16, t-SNE: 9.96, UMAP: 10.12, AutoDV-tSNE: 11.05, AutoDV-UMAP: 9.02}
    jaccard@1: {t-SNE*: 0.70, UMAP*: 0.91, t-SNE: 0.32, UMAP: 1.55, AutoDV-tSNE: 0.21, AutoDV-UMAP: 0.14}
    jaccard@10: {t-SNE*: 1.82, UMAP*: 1.70, t-SNE: 1.19, UMAP: 2.16, AutoDV-tSNE: 1.36, AutoDV-UMAP: 0.99}
    jaccard@50: {t-SNE*: 9.76, UMAP*: 5.65, t-SNE: 6.44, UMAP: 5.62, AutoDV-tSNE: 8.43, AutoDV-UMAP: 5.31}
