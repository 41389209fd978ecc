palmer_penguins:
  kind: zoo.tables:Uci
  paper: true
  uci: 690
  label: species
forty_soybean_cultivars:
  kind: zoo.tables:Uci
  paper: true
  uci: 913
  label: Cultivar
  drop: [Repetition]
cirrhosis:
  kind: zoo.tables:Uci
  paper: true
  uci: 878
  label: Status
  drop: [ID, N_Days]
pirvision:
  kind: zoo.tables:Uci
  paper: true
  uci: 1101
  label: Label
  drop: [Date, Time]
auction_verification:
  kind: zoo.tables:Uci
  paper: true
  uci: 713
  label: verification.result
  drop: [verification.time]
period_changer:
  kind: zoo.tables:Uci
  paper: true
  uci: 729
  label: Class
  group: molecules
support2:
  kind: zoo.tables:Uci
  paper: true
  uci: 880
  label: death
  drop: [id, hospdead, sfdm2, slos, d.time]
wine:
  kind: zoo.tables:Uci
  paper: true
  uci: 109
  label: class
iris:
  kind: zoo.tables:Uci
  paper: true
  uci: 53
  label: class
cryotherapy:
  kind: zoo.tables:Uci
  paper: true
  uci: 429
  label: Result_of_Treatment
phishing_websites:
  kind: zoo.tables:Uci
  paper: true
  uci: 327
  label: Result
sirtuin6:
  kind: zoo.tables:Uci
  paper: true
  uci: 748
  label: Class
land_mines:
  kind: zoo.tables:Uci
  paper: true
  uci: 763
  label: M
z_alizadeh_sani:
  kind: zoo.tables:Uci
  paper: true
  uci: 412
  label: Cath
nhanes_age:
  kind: zoo.tables:Uci
  paper: true
  uci: 887
  label: age_group
  drop: [SEQN, RIDAGEYR]
thyroid_cancer_recurrence:
  kind: zoo.tables:Uci
  paper: true
  uci: 915
  label: Recurred
rt_iot2022:
  kind: zoo.tables:Uci
  paper: true
  uci: 942
  label: Attack_type
  drop: [id]
regensburg_appendicitis:
  kind: zoo.tables:Uci
  paper: true
  uci: 938
  label: Diagnosis
  drop: [US_Number, Diagnosis_Presumptive, Management, Severity]
darwin:
  kind: zoo.tables:Uci
  paper: true
  uci: 732
  label: class
  drop: [ID]
tunadromd:
  kind: zoo.tables:Uci
  paper: true
  uci: 813
  label: Label
toxicity:
  kind: zoo.tables:Uci
  paper: true
  uci: 728
  label: Class
  group: molecules
drug_induced_autoimmunity:
  kind: zoo.tables:Uci
  paper: true
  uci: 1104
  label: Label
  drop: [SMILES]
accelerometer_gyro:
  kind: zoo.tables:Uci
  paper: true
  uci: 755
  label: Activity
  drop: [timestamp]
caesarian:
  kind: zoo.tables:Uci
  paper: true
  uci: 472
  label: Caesarian
npha:
  kind: zoo.tables:Uci
  paper: true
  uci: 936
  label: Number of Doctors Visited
