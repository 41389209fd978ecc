text_banking77: # for the benchmark: the shipped model is never trained on it
  kind: zoo.arrays:Prepared
  domain: text
  group: banking77
  about: Questions to a bank, by 77 intents (BANKING77)
  credit: Casanueva et al. 2020, PolyAI
  licence: CC BY 4.0
