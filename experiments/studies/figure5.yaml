title: "Figure 5: 10,000 rows directly, and 20,000 by Algorithm 2"
init_args:
  cases: {CIFAR-10: {name: cifar10}}
  measures: [nmi, sc, overlap@10]
  gallery: 1
profiles:
  smoke: {cases: {digits: {name: sklearn_digits}}}
parts:
  direct:
    title: Up to 10,000 rows, in one pass
    init_args: {rows: 10000, methods: [AutoDV-UMAP, AutoDV]}
    profiles:
      smoke: {rows: 150}
  chunked:
    title: Up to 20,000 rows, in chunks
    init_args:
      rows: 20000
      methods:
        - {name: Algorithm 2 as written, method: AutoDV-UMAP, options: {chunk_rows: 3000, align: false}}
        - {name: Algorithm 2 aligned, method: AutoDV-UMAP, options: {chunk_rows: 3000}}
        - AutoDV
    profiles:
      cpu:
        methods:
          - {name: Algorithm 2 as written, method: AutoDV-UMAP, options: {chunk_rows: 1500, align: false}}
          - {name: Algorithm 2 aligned, method: AutoDV-UMAP, options: {chunk_rows: 1500}}
          - AutoDV
      smoke:
        rows: 300
        methods:
          - {name: Algorithm 2 as written, method: AutoDV-UMAP, options: {chunk_rows: 120, align: false}}
          - {name: Algorithm 2 aligned, method: AutoDV-UMAP, options: {chunk_rows: 120}}
