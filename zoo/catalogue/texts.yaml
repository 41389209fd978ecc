text_banking77: # for the benchmark: the shipped model is never trained on it
  kind: zoo.texts:Sentences
  group: banking77
  about: Questions to a bank, by 77 intents (BANKING77)
  credit: Casanueva et al. 2020, PolyAI
  licence: CC BY 4.0
  label: category
  url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/
  checksums: # as other public loaders pin them
    train.csv: sha256:b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b
    test.csv: sha256:d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d
text_stackoverflow: # for the benchmark too
  kind: zoo.texts:Lines
  group: stackoverflow
  about: Titles of questions on Stack Overflow, by 20 tags (in short-text-clustering-enhancement)
  credit: Stack Overflow's users, Kaggle, and Xu et al. 2017
  licence: not stated
  url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/master/data/stackoverflow/stackoverflow_true_text
text_clinc150: # for the benchmark too
  kind: zoo.texts:Intents
  group: clinc150
  about: Requests to an assistant, by 150 intents (CLINC150)
  credit: Larson et al. 2019
  licence: CC BY 3.0
  url: https://raw.githubusercontent.com/clinc/oos-eval/master/data/data_full.json
