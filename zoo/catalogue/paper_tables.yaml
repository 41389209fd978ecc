palmer_penguins:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 690
  url: https://raw.githubusercontent.com/allisonhorst/palmerpenguins/main/inst/extdata/penguins.csv
  label: species
forty_soybean_cultivars:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 913
  label: Cultivar
  drop: [Repetition]
cirrhosis:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 878
  label: Status
  drop: [ID, N_Days]
  options: {na_values: NaNN} # beside NaN, in its numbers and its categories
pirvision:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 1101
  archive: pirvision_fog_presence_detection.zip
  members: [pirvision_office_dataset1.csv] # the second file repeats it
  label: Label
  drop: [Date, Time]
auction_verification:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 713
  label: verification.result
  drop: [verification.time]
period_changer:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 729
  archive: period+changer-2.zip
  members: [data.csv]
  label: Class
  group: molecules
support2:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 880
  label: death
  drop: [id, hospdead, sfdm2, slos, d.time]
wine:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 109
  label: class
iris:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 53
  label: class
cryotherapy:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 429
  archive: cryotherapy+dataset.zip
  members: [Cryotherapy.xlsx]
  label: Result_of_Treatment
phishing_websites:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 327
  label: Result
sirtuin6:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 748
  archive: sirtuin6+small+molecules-1.zip
  members: [SIRTUIN6.csv]
  label: Class
land_mines:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 763
  label: M
z_alizadeh_sani:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 412
  archive: z+alizadeh+sani.zip
  members: [Z-Alizadeh sani dataset.xlsx]
  label: Cath
nhanes_age:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 887
  label: age_group
  drop: [SEQN, RIDAGEYR]
thyroid_cancer_recurrence:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 915
  label: Recurred
rt_iot2022:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 942
  label: Attack_type
  drop: [id]
regensburg_appendicitis:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 938
  label: Diagnosis
  drop: [US_Number, Diagnosis_Presumptive, Management, Severity]
darwin:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 732
  label: class
  drop: [ID]
tunadromd:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 813
  archive: tunadromd.zip
  members: ["*.csv"]
  label: Label
toxicity:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 728
  label: Class
  group: molecules
drug_induced_autoimmunity:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 1104
  archive: drug_induced_autoimmunity_prediction.zip
  members: [DIA_trainingset_RDKit_descriptors.csv, DIA_testset_RDKit_descriptors.csv]
  label: Label
  drop: [SMILES]
metropt3:
  kind: zoo.table_homes:MetroPT
  paper: true
  uci: 791
  archive: metropt+3+dataset.zip
  members: ["MetroPT3(AirCompressor).csv"]
  options: {index_col: 0}
  drop: [timestamp]
accelerometer_gyro:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 755
  label: Activity
  drop: [timestamp]
caesarian:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 472
  archive: caesarian+section+classification+dataset.zip
  members: [caesarian.csv.arff]
  label: Caesarian
npha:
  kind: zoo.table_homes:Uci
  paper: true
  uci: 936
  label: Number of Doctors Visited
