title: "Table 9: the number of graphs, with the bandwidths of Table 8"
base: table7
init_args:
  factor: data.encoding.bandwidths
  values:
    1: [1]
    3: [0.5, 1, 2]
    5: [0.1, 0.5, 1, 2, 5]
    7: [0.05, 0.1, 0.5, 1, 2, 5, 10]
    9: [0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 20]
  published:
    train nmi: {1: 38.32, 3: 76.75, 5: 78.18, 7: 77.86, 9: 36.23, t-SNE*: 80.39}
    train sc: {1: 42.20, 3: 58.32, 5: 57.34, 7: 57.25, 9: 53.64, t-SNE*: 54.23}
    test nmi: {1: 59.83, 3: 75.54, 5: 82.48, 7: 74.08, 9: 53.27, t-SNE*: 86.28}
    test sc: {1: 45.79, 3: 57.60, 5: 62.43, 7: 56.41, 9: 48.12, t-SNE*: 67.25}
profiles:
  cpu: # the paper's graphs and GINs, as the profile's own deep GINs suit narrow graphs only
    overrides:
      data.encoding: {shared_bandwidth: null, neighbours: null}
      model.architecture: {gin_layers: 3, gin_width: 16, aggregation: degree, width: 64}
  exact: {}
  smoke: {values: {3: [0.5, 1, 2]}}
