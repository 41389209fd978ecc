# Appendices Q and R: the Swiss roll and hole, whole, taught at a fixed setting.
base: profiles/method.yaml
data:
  teacher: {trials: 0, min_nmi: 0}
  train:
    datasets:
      - {name: swiss_roll, classes: &bands [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
      - {name: swiss_hole, classes: *bands}
    count: 20
    min_rows: 500
    max_rows: 1400
  test: {datasets: [{name: swiss_hole, classes: *bands, seed: 1}], count: 1, min_rows: 1400, max_rows: 1400}
profiles:
  cpu:
    data: {train: {count: 16, min_rows: 350, max_rows: 450}}
  smoke:
    data:
      train: {count: 2, min_rows: 60, max_rows: 60}
      test: {min_rows: 60, max_rows: 60}
