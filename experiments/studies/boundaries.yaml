title: "Appendices Q and R: manifolds, noise, overlap and the PCA teacher"
init_args:
  measures: [trust@10, overlap@10, rank_correlation]
  gallery: 1
profiles:
  cpu: {rows: 1000}
  smoke: {rows: 60}
parts:
  manifolds:
    title: The image models on manifolds (Figures 17 to 19)
    init_args:
      methods: [AutoDV-tSNE, t-SNE, AutoDV-UMAP, UMAP, AutoDV]
      cases:
        circle: {name: circle, rows: 5000}
        lineage: {name: lineage}
        mammoth: &mammoth {name: mammoth}
    profiles:
      smoke: {cases: {circle: {name: circle}, lineage: {name: lineage}}}
  swiss:
    title: Trained on default t-SNE's maps of the Swiss roll and hole (Figures 20 to 22)
    init_args:
      experiment: swiss.yaml
      methods: [UMAP, t-SNE, AutoDV-tSNE, AutoDV]
      cases:
        Swiss roll: &roll {name: swiss_roll, draws: 1}
        Swiss hole: &hole {name: swiss_hole, draws: 1}
        mammoth: *mammoth
    profiles:
      smoke: {cases: {Swiss roll: *roll}}
  noise:
    title: Trained on 20 two-cluster sets, and given noise and overlap (Figures 23 to 31)
    init_args:
      experiment: mixtures.yaml
      overrides: {data.train.count: 20}
      methods: [AutoDV-UMAP, UMAP, PCA, AutoDV]
      measures: [nmi, sc, rank_correlation]
      cases:
        global noise: &global {name: clusters, dims: 1024, global_noise: 0.1, draws: 1}
        small local noise: {name: clusters, dims: 1024, local_noise: 0.1, noise_radius: 1, draws: 1}
        large local noise: {name: clusters, dims: 1024, local_noise: 0.1, noise_radius: 4, draws: 1}
        low overlap: {name: clusters, clusters: 2, dims: 2, separation: 4, draws: 1}
        middle overlap: {name: clusters, clusters: 2, dims: 2, separation: 3, draws: 1}
        high overlap: {name: clusters, clusters: 2, dims: 2, separation: 2, draws: 1}
        Gaussian noise: {name: gaussian_noise}
        uniform noise: &uniform {name: uniform_noise}
        Laplace noise: {name: laplace_noise}
    profiles:
      smoke: {overrides: {}, cases: {global noise: *global, uniform noise: *uniform}}
  pca:
    title: Trained on PCA's maps of the Swiss roll (Figures 32 and 33)
    init_args:
      experiment: swiss.yaml
      overrides: {data.train.datasets: [{name: swiss_roll, classes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}]}
      methods: [PCA, t-SNE, AutoDV-PCA, AutoDV]
      cases: {Swiss hole: *hole, mammoth: *mammoth}
    profiles:
      smoke: {cases: {Swiss hole: *hole}}
