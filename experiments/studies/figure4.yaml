title: "Figures 4 and 7: transfer between domains"
init_args:
  cases:
    images: {split: test, experiment: image.yaml}
    genes: {split: test, experiment: gene.yaml}
    tables: {split: test, experiment: tabular.yaml}
  methods:
    - {name: AutoDV-tSNE from images, method: AutoDV-tSNE, experiment: image.yaml}
    - {name: AutoDV-tSNE from genes, method: AutoDV-tSNE, experiment: gene.yaml}
    - {name: AutoDV-tSNE from tables, method: AutoDV-tSNE, experiment: tabular.yaml}
    - t-SNE*
    - {name: AutoDV-UMAP from images, method: AutoDV-UMAP, experiment: image.yaml}
    - {name: AutoDV-UMAP from genes, method: AutoDV-UMAP, experiment: gene.yaml}
    - {name: AutoDV-UMAP from tables, method: AutoDV-UMAP, experiment: tabular.yaml}
    - UMAP*
    - AutoDV
