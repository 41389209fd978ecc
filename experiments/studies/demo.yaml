title: "Demo: trained on the digits 0 to 4, tested on 5 to 9"
base: table2
init_args:
  experiment: digits.yaml
  methods: [UMAP*, UMAP, PCA, p-UMAP, AutoDV-UMAP, AutoDV]
  seeds: []
  gallery: 3
  published: {}
profiles:
  cpu: {baselines: {width: 128, epochs: 50}} # on 16 subsets
