title: "Table 6: the data sets"
class_path: autodv_exp.evaluation.studies.datasets.Datasets
init_args:
  published:
    mnist: 60000 / 512 / 10
    fashion_mnist: 60000 / 512 / 10
    cifar10: 50000 / 512 / 10
    campbell: 13289 / 26774 / 6
    pbmc68k: 66332 / 32738 / 8
    baron_human: 7771 / 20125 / 6
    mouse_retina: 8352 / 6198 / 5
    palmer_penguins: 333 / 10 / 3
    forty_soybean_cultivars: 320 / 9 / 40
    cirrhosis: 312 / 776 / 3
    pirvision: 15302 / 56 / 3
    auction_verification: 2043 / 7 / 2
    period_changer: 90 / 1177 / 2
    support2: 332 / 64 / 2
    wine: 178 / 13 / 3
    iris: 150 / 4 / 3
    cryotherapy: 90 / 5 / 2
    phishing_websites: 11055 / 30 / 2
    sirtuin6: 100 / 6 / 2
    land_mines: 338 / 3 / 5
    z_alizadeh_sani: 606 / 78 / 2
    nhanes_age: 2278 / 7 / 2
    thyroid_cancer_recurrence: 383 / 55 / 2
    rt_iot2022: 123117 / 94 / 12
    regensburg_appendicitis: 780 / 3158 / 2
    darwin: 174 / 624 / 2
    tunadromd: 4465 / 241 / 3
    toxicity: 171 / 1203 / 2
    drug_induced_autoimmunity: 597 / 196 / 2
    metropt3: 1516948 / 15 / 2
    accelerometer_gyro: 31991 / 6 / 2
    caesarian: 80 / 5 / 2
    npha: 714 / 14 / 3
local:
  stand_ins: [baron_human_2k, baron_mouse, campbell_200, pbmc68k_reduced, pbmc_facs, cbmc, paul15, zilionis_lung,
              worm_neuron, mouse_bladder, human_kidney]
profiles:
  smoke: {names: [sklearn_iris, sklearn_wine, sklearn_digits], stand_ins: []}
