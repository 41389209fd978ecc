appendicitis: {kind: "zoo.table_homes:Keel"}
australian: {kind: "zoo.table_homes:Keel"}
automobile: {kind: "zoo.table_homes:Keel"}
balance: {kind: "zoo.table_homes:Keel"}
banana: {kind: "zoo.table_homes:Keel"}
bands: {kind: "zoo.table_homes:Keel"}
breast_ljubljana: {kind: "zoo.table_homes:Keel", keel: breast}
breast_wisconsin: {kind: "zoo.table_homes:Keel", keel: wisconsin, group: wisconsin}
bupa: {kind: "zoo.table_homes:Keel"}
car: {kind: "zoo.table_homes:Keel"}
contraceptive: {kind: "zoo.table_homes:Keel"}
dermatology: {kind: "zoo.table_homes:Keel"}
ecoli: {kind: "zoo.table_homes:Keel"}
flare: {kind: "zoo.table_homes:Keel"}
german: {kind: "zoo.table_homes:Keel"}
glass: {kind: "zoo.table_homes:Keel"}
haberman: {kind: "zoo.table_homes:Keel"}
hayes_roth: {kind: "zoo.table_homes:Keel", keel: hayes-roth}
heart_cleveland: {kind: "zoo.table_homes:Keel", keel: cleveland, group: cleveland}
heart_statlog: {kind: "zoo.table_homes:Keel", keel: heart, group: cleveland}
ionosphere: {kind: "zoo.table_homes:Keel"}
kr_vs_kp: {kind: "zoo.table_homes:Keel", keel: chess}
led7digit: {kind: "zoo.table_homes:Keel"}
letter: {kind: "zoo.table_homes:Keel"}
lymphography: {kind: "zoo.table_homes:Keel"}
magic: {kind: "zoo.table_homes:Keel"}
mammographic: {kind: "zoo.table_homes:Keel"}
marketing: {kind: "zoo.table_homes:Keel"}
monk_2: {kind: "zoo.table_homes:Keel", keel: monk-2}
mushroom: {kind: "zoo.table_homes:Keel"}
nursery: {kind: "zoo.table_homes:Keel"}
optdigits: {kind: "zoo.table_homes:Keel"}
pendigits: {kind: "zoo.table_homes:Keel", keel: penbased}
phoneme: {kind: "zoo.table_homes:Keel"}
pima: {kind: "zoo.table_homes:Keel"}
post_operative: {kind: "zoo.table_homes:Keel", keel: post-operative}
ring: {kind: "zoo.table_homes:Keel"}
saheart: {kind: "zoo.table_homes:Keel"}
satimage: {kind: "zoo.table_homes:Keel"}
segment: {kind: "zoo.table_homes:Keel"}
shuttle: {kind: "zoo.table_homes:Keel"}
sonar: {kind: "zoo.table_homes:Keel"}
spectfheart: {kind: "zoo.table_homes:Keel"}
splice: {kind: "zoo.table_homes:Keel"}
tae: {kind: "zoo.table_homes:Keel"}
tic_tac_toe: {kind: "zoo.table_homes:Keel", keel: tic-tac-toe}
titanic: {kind: "zoo.table_homes:Keel"}
twonorm: {kind: "zoo.table_homes:Keel"}
vehicle: {kind: "zoo.table_homes:Keel"}
vowel: {kind: "zoo.table_homes:Keel", drop: [TT, SpeakerNumber, Sex]}
wdbc: {kind: "zoo.table_homes:Keel", group: wisconsin}
yeast: {kind: "zoo.table_homes:Keel"}
zoo: {kind: "zoo.table_homes:Keel"}

fertility: {kind: "zoo.table_homes:Uci", uci: 244, label_at: -1}
hepatitis: {kind: "zoo.table_homes:Uci", uci: 46}
housevotes: {kind: "zoo.table_homes:Uci", uci: 105}
musk: {kind: "zoo.table_homes:Uci", uci: 74, drop: [molecule_name, conformation_name]}
hypothyroid:
  kind: zoo.table_homes:Uci
  uci: 102
  url: https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/hypothyroid.data
  options: {header: null}
  label_at: 0
promoters:
  kind: zoo.table_homes:Promoters
  uci: 67
  url: https://archive.ics.uci.edu/ml/machine-learning-databases/molecular-biology/promoter-gene-sequences/promoters.data
  options: {names: [class, name, sequence]}
kc1:
  kind: zoo.table_homes:Classic
  about: kc1 (NASA and PROMISE, OpenML 1067)
  url: https://www.openml.org/data/download/53950/kc1.arff
  label_at: -1
