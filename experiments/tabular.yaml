# Table 4: 519 subsets of the UCI tables, 30% of them for testing. As in the paper the split is by subset,
# so training sees rows of the test subsets.
base: profiles/method.yaml
data:
  test:
    datasets: &tables [
      palmer_penguins, forty_soybean_cultivars, cirrhosis, pirvision, auction_verification, period_changer,
      support2, wine, iris, cryotherapy, phishing_websites, sirtuin6, land_mines, z_alizadeh_sani, nhanes_age,
      thyroid_cancer_recurrence, rt_iot2022, regensburg_appendicitis, darwin, tunadromd, toxicity,
      drug_induced_autoimmunity, metropt3, accelerometer_gyro, caesarian, npha]
    count: 156
  validation: {datasets: *tables, skip: 156, count: 26}
  train: {datasets: *tables, skip: 182, count: 337}
local: # without metropt3, whose 1.5 million rows a data folder need not hold
  data:
    test:
      datasets: &held [
        palmer_penguins, forty_soybean_cultivars, cirrhosis, pirvision, auction_verification, period_changer,
        support2, wine, iris, cryotherapy, phishing_websites, sirtuin6, land_mines, z_alizadeh_sani, nhanes_age,
        thyroid_cancer_recurrence, rt_iot2022, regensburg_appendicitis, darwin, tunadromd, toxicity,
        drug_induced_autoimmunity, accelerometer_gyro, caesarian, npha]
    validation.datasets: *held
    train.datasets: *held
profiles:
  cpu: # about half the subsets pass the filter. One max_rows keeps the splits in one sequence, and so apart
    data:
      test: &test {count: 100, max_rows: 1500}
      validation: &validation {skip: 100, count: 25, searched: 0, max_rows: 1500}
      train: {skip: 125, count: 300, searched: 20, max_rows: 1500}
      node_budget: 1500
  exact:
    data:
      test: *test
      validation: *validation
      train: {skip: 125, count: 20, max_rows: 1500}
      node_budget: 1500
  quick:
    data:
      teacher.trials: 8
      test: {count: 25, max_rows: 300}
      validation: {skip: 25, count: 9, max_rows: 300}
      train: {skip: 34, count: 32, max_rows: 300}
      augmentation: {min_share: 0.4, drop: 0.25}
    trainer.max_epochs: 50
  smoke:
    data:
      test: {datasets: &bundled [sklearn_iris, sklearn_wine, sklearn_breast_cancer], count: 2, max_rows: 160}
      validation: {datasets: *bundled, skip: 2, count: 1, max_rows: 160}
      train: {datasets: *bundled, skip: 3, count: 4, max_rows: 160}
