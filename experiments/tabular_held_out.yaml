# Table 4 with eight whole tables held out for testing.
# period_changer shares molecules with toxicity, so both stay in training.
base: tabular.yaml
data:
  test:
    datasets: [cirrhosis, iris, sirtuin6, nhanes_age, regensburg_appendicitis, caesarian, support2, tunadromd]
  validation:
    datasets: &seen [
      palmer_penguins, forty_soybean_cultivars, pirvision, auction_verification, period_changer, wine, cryotherapy,
      phishing_websites, land_mines, z_alizadeh_sani, thyroid_cancer_recurrence, rt_iot2022, darwin, toxicity,
      drug_induced_autoimmunity, metropt3, accelerometer_gyro, npha]
  train.datasets: *seen
local: # without metropt3
  data:
    validation:
      datasets: &held [
        palmer_penguins, forty_soybean_cultivars, pirvision, auction_verification, period_changer, wine, cryotherapy,
        phishing_websites, land_mines, z_alizadeh_sani, thyroid_cancer_recurrence, rt_iot2022, darwin, toxicity,
        drug_induced_autoimmunity, accelerometer_gyro, npha]
    train.datasets: *held
profiles:
  quick:
    data: {test.count: 16, train.count: 24}
  smoke:
    data:
      test.datasets: [sklearn_wine]
      validation.datasets: &bundled [sklearn_iris, sklearn_breast_cancer]
      train.datasets: *bundled
