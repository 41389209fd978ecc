appendicitis: {kind: "zoo.tables:Keel"}
australian: {kind: "zoo.tables:Keel"}
automobile: {kind: "zoo.tables:Keel"}
balance: {kind: "zoo.tables:Keel"}
banana: {kind: "zoo.tables:Keel"}
bands: {kind: "zoo.tables:Keel"}
breast_ljubljana: {kind: "zoo.tables:Keel", keel: breast}
breast_wisconsin: {kind: "zoo.tables:Keel", keel: wisconsin, group: wisconsin}
bupa: {kind: "zoo.tables:Keel"}
car: {kind: "zoo.tables:Keel"}
contraceptive: {kind: "zoo.tables:Keel"}
dermatology: {kind: "zoo.tables:Keel"}
ecoli: {kind: "zoo.tables:Keel"}
fertility: {kind: "zoo.tables:Keel"}
flare: {kind: "zoo.tables:Keel"}
german: {kind: "zoo.tables:Keel"}
glass: {kind: "zoo.tables:Keel"}
haberman: {kind: "zoo.tables:Keel"}
hayes_roth: {kind: "zoo.tables:Keel", keel: hayes-roth}
heart_cleveland: {kind: "zoo.tables:Keel", keel: cleveland, group: cleveland}
heart_statlog: {kind: "zoo.tables:Keel", keel: heart, group: cleveland}
hepatitis: {kind: "zoo.tables:Keel"}
housevotes: {kind: "zoo.tables:Keel"}
hypothyroid: {kind: "zoo.tables:Keel"}
ionosphere: {kind: "zoo.tables:Keel"}
kc1: {kind: "zoo.tables:Keel"}
kr_vs_kp: {kind: "zoo.tables:Keel", keel: chess}
led7digit: {kind: "zoo.tables:Keel"}
letter: {kind: "zoo.tables:Keel"}
lymphography: {kind: "zoo.tables:Keel"}
magic: {kind: "zoo.tables:Keel"}
mammographic: {kind: "zoo.tables:Keel"}
marketing: {kind: "zoo.tables:Keel"}
monk_2: {kind: "zoo.tables:Keel", keel: monk-2}
mushroom: {kind: "zoo.tables:Keel"}
musk: {kind: "zoo.tables:Keel"}
nursery: {kind: "zoo.tables:Keel"}
optdigits: {kind: "zoo.tables:Keel"}
pendigits: {kind: "zoo.tables:Keel", keel: penbased}
phoneme: {kind: "zoo.tables:Keel"}
pima: {kind: "zoo.tables:Keel"}
post_operative: {kind: "zoo.tables:Keel", keel: post-operative}
promoters: {kind: "zoo.tables:Keel"}
ring: {kind: "zoo.tables:Keel"}
saheart: {kind: "zoo.tables:Keel"}
satimage: {kind: "zoo.tables:Keel"}
segment: {kind: "zoo.tables:Keel"}
shuttle: {kind: "zoo.tables:Keel"}
sonar: {kind: "zoo.tables:Keel"}
spectfheart: {kind: "zoo.tables:Keel"}
splice: {kind: "zoo.tables:Keel"}
tae: {kind: "zoo.tables:Keel"}
tic_tac_toe: {kind: "zoo.tables:Keel", keel: tic-tac-toe}
titanic: {kind: "zoo.tables:Keel"}
twonorm: {kind: "zoo.tables:Keel"}
vehicle: {kind: "zoo.tables:Keel"}
vowel: {kind: "zoo.tables:Keel"}
wdbc: {kind: "zoo.tables:Keel", group: wisconsin}
yeast: {kind: "zoo.tables:Keel"}
zoo: {kind: "zoo.tables:Keel"}
