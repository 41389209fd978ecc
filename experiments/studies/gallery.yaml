title: "Figure 3 and appendices M and S: galleries"
init_args:
  methods: [t-SNE, AutoDV-tSNE, UMAP, AutoDV-UMAP, AutoDV]
  gallery: 7
profiles:
  smoke: {gallery: 1}
parts:
  images:
    title: Test subsets of the images (Figures 3, 11 and 12)
    init_args: &images
      methods: [t-SNE*, UMAP*, AutoDV-tSNE, AutoDV-UMAP, AutoDV]
  training:
    title: Training subsets of the images (Figures 9 and 10)
    init_args:
      <<: *images
      cases: {train: {split: train}}
    profiles:
      cpu: {cases: {train: {split: train, overrides: {data.train.count: 40}}}} # the searched ones
  genes:
    title: Test subsets of the genes (Figure 34)
    init_args: {experiment: gene.yaml}
  tables:
    title: Tables (Figures 35 to 38), with Phishing Websites in place of PhiUSIIL
    init_args:
      experiment: tabular.yaml
      rows: 3000
      cases:
        Phishing Websites: {name: phishing_websites}
        Wine: {name: wine}
        RT-IoT2022: {name: rt_iot2022}
        Forty soybean cultivars: {name: forty_soybean_cultivars}
    profiles:
      cpu: {rows: 1500}
      smoke: {rows: 60, cases: {Wine: {name: sklearn_wine}}}
