title: "Table 11: further measures on images"
init_args:
  experiment: image.yaml
  methods: [t-SNE*, UMAP*, t-SNE, UMAP, AutoDV-tSNE, AutoDV-UMAP, AutoDV]
  measures: [trust@1, trust@10, trust@50, continuity@1, continuity@10, continuity@50, rank_correlation, triplet,
             knn_accuracy@1, knn_accuracy@10, knn_accuracy@50, nmi, sc, overlap@1, overlap@10, overlap@50,
             jaccard@1, jaccard@10, jaccard@50]
  headline: [trust@10, knn_accuracy@10, overlap@10, rank_correlation]
  published:
    trust@1: {t-SNE*: 93.18, UMAP*: 94.32, t-SNE: 93.11, UMAP: 95.06, AutoDV-tSNE: 87.34, AutoDV-UMAP: 88.62}
    trust@10: {t-SNE*: 92.32, UMAP*: 93.92, t-SNE: 91.95, UMAP: 94.46, AutoDV-tSNE: 87.62, AutoDV-UMAP: 88.78}
    trust@50: {t-SNE*: 92.24, UMAP*: 92.84, t-SNE: 91.35, UMAP: 93.31, AutoDV-tSNE: 88.26, AutoDV-UMAP: 89.41}
    continuity@1: {t-SNE*: 95.58, UMAP*: 97.53, t-SNE: 94.79, UMAP: 98.03, AutoDV-tSNE: 93.34, AutoDV-UMAP: 93.97}
    continuity@10: {t-SNE*: 94.59, UMAP*: 95.35, t-SNE: 93.68, UMAP: 95.77, AutoDV-tSNE: 92.10, AutoDV-UMAP: 92.92}
    continuity@50: {t-SNE*: 93.84, UMAP*: 93.21, t-SNE: 92.89, UMAP: 93.73, AutoDV-tSNE: 91.38, AutoDV-UMAP: 92.21}
    rank_correlation: {t-SNE*: 65.58, UMAP*: 62.17, t-SNE: 62.68, UMAP: 64.86, AutoDV-tSNE: 62.90, AutoDV-UMAP: 65.19}
    triplet: {t-SNE*: 74.21, UMAP*: 72.48, t-SNE: 73.06, UMAP: 73.49, AutoDV-tSNE: 73.19, AutoDV-UMAP: 74.20}
    knn_accuracy@1: {t-SNE*: 87.83, UMAP*: 90.45, t-SNE: 86.95, UMAP: 89.99, AutoDV-tSNE: 82.99, AutoDV-UMAP: 86.23}
    knn_accuracy@10: {t-SNE*: 89.77, UMAP*: 92.41, t-SNE: 89.05, UMAP: 92.69, AutoDV-tSNE: 86.61, AutoDV-UMAP: 89.29}
    knn_accuracy@50: {t-SNE*: 88.63, UMAP*: 91.49, t-SNE: 88.54, UMAP: 91.53, AutoDV-tSNE: 86.08, AutoDV-UMAP: 88.32}
    nmi: {t-SNE*: 77.04, UMAP*: 80.45, t-SNE: 71.71, UMAP: 79.72, AutoDV-tSNE: 68.70, AutoDV-UMAP: 73.28}
    sc: {t-SNE*: 63.32, UMAP*: 68.54, t-SNE: 47.24, UMAP: 67.61, AutoDV-tSNE: 55.15, AutoDV-UMAP: 70.41}
    overlap@1: {t-SNE*: 8.17, UMAP*: 8.91, t-SNE: 10.67, UMAP: 10.96, AutoDV-tSNE: 2.05, AutoDV-UMAP: 2.44}
    overlap@10: {t-SNE*: 21.61, UMAP*: 26.43, t-SNE: 24.00, UMAP: 29.62, AutoDV-tSNE: 10.85, AutoDV-UMAP: 12.44}
    overlap@50: {t-SNE*: 41.36, UMAP*: 42.00, t-SNE: 41.51, UMAP: 43.29, AutoDV-tSNE: 29.33, AutoDV-UMAP: 31.84}
    jaccard@1: {t-SNE*: 8.17, UMAP*: 8.91, t-SNE: 10.67, UMAP: 10.96, AutoDV-tSNE: 2.05, AutoDV-UMAP: 2.44}
    jaccard@10: {t-SNE*: 13.33, UMAP*: 16.60, t-SNE: 15.02, UMAP: 18.88, AutoDV-tSNE: 6.27, AutoDV-UMAP: 7.28}
    jaccard@50: {t-SNE*: 27.96, UMAP*: 28.08, t-SNE: 27.93, UMAP: 29.21, AutoDV-tSNE: 18.59, AutoDV-UMAP: 20.57}
