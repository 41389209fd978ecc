# Labelled sets for pretraining, made from their `url`. Those without one need corpus/NAME.npz in a data folder.
# `about` says what the rows and labels are, where the originals are published, and what was done to them.

cells_olsson:
  kind: &prepared zoo.arrays:ReadyFeatures
  domain: cells
  group: olsson2016
  continuum: true
  about: Mouse myeloid cells by state (in PoincareMaps); 50 components of log expression
  credit: Olsson et al. 2016
  licence: CC BY-NC 4.0, of the repository
cells_guo:
  kind: *prepared
  domain: cells
  group: guo2010
  continuum: true
  about: Early mouse embryo cells by stage (in destiny); qPCR of 48 genes
  credit: Guo et al. 2010
  licence: GPL-3, of the repository
cells_schlitzer:
  kind: *prepared
  domain: cells
  group: schlitzer2015
  continuum: true
  about: Dendritic cell progenitors by stage (in SCORPIUS); 50 components of log expression
  credit: Schlitzer et al. 2015
  licence: GPL-3, of the repository
cells_treutlein:
  kind: *prepared
  domain: cells
  group: treutlein2014
  continuum: true
  about: Mouse lung epithelium by age (in Monocle 3); 50 components of log expression
  credit: Treutlein et al. 2014
  licence: MIT, of the repository
cells_hsmm:
  kind: *prepared
  domain: cells
  group: trapnell2014
  continuum: true
  about: Differentiating human myoblasts by hour (in HSMMSingleCell); 50 components of log expression
  credit: Trapnell et al. 2014
  licence: Artistic-2.0
cells_mixology_rna: &mixology
  kind: *prepared
  domain: cells
  group: tian2019
  continuum: true
  about: RNA of cell lines by mixing ratio, in two protocols (in sc_mixology); 50 components of log expression
  credit: Tian et al. 2019
  licence: MIT, of the repository
cells_mixology_ninecell:
  <<: *mixology
  about: Wells of nine cells by mixing ratio (in sc_mixology); 50 components of log expression
cells_mixology_lines:
  <<: *mixology
  continuum: false
  about: Cells of five lines, told by genotype (in sc_mixology); 50 components of log expression
cells_buettner:
  kind: *prepared
  domain: cells
  group: buettner2015
  continuum: true
  about: Mouse embryonic stem cells by phase of the cell cycle (in SIMLR); 50 components of log expression
  credit: Buettner et al. 2015
  licence: GPL-3, of the repository

genotypes_h3n2:
  kind: *prepared
  domain: genotypes
  group: h3n2_jombart2010
  continuum: true
  about: Influenza H3N2 strains by year (in adegenet); 50 components of allele counts
  credit: GenBank's submitters, compiled by Jombart et al. 2010
  licence: GPL-2 or later

table_mfeat_fou: &mfeat
  kind: zoo.arrays:Components
  group: mfeat
  about: Handwritten digits (in mvlearn); 64 components of standardised Fourier coefficients
  credit: van Breukelen, Duin et al. 1998
  licence: MIT, of the package
  url: https://raw.githubusercontent.com/mvlearn/mvlearn/e4372f780e6e59c24d9e0646b5791d82e6a2e3cd/mvlearn/datasets/UCImultifeature/mfeat-fou.csv
  checksum: sha256:b517f89501eff177b4daf897d8f7e8eb6a5b0e5671f740e57cc1d768f6b969b3
table_mfeat_fac:
  <<: *mfeat
  about: Handwritten digits (in mvlearn); 64 components of standardised profile correlations
  url: https://raw.githubusercontent.com/mvlearn/mvlearn/0d7fafa9ee6d3e8294406a959a34ce18509b3e22/multiview/datasets/UCImultifeature/mfeat-fac.csv
  checksum: sha256:fc9f88143a423f7cf9df6ce9a2afcdde23c1d4e3202e436e17447c09945da1ca
table_mfeat_zer:
  <<: *mfeat
  about: Handwritten digits (in mvlearn); 47 standardised Zernike moments
  url: https://raw.githubusercontent.com/mvlearn/mvlearn/fea9eaac61d34d5f3adbebbc07fa59109149c8e0/multiview/datasets/UCImultifeature/mfeat-zer.csv
  checksum: sha256:9d89df4f793790fc318e0a598eaa06cea0fd5f22734731e1c3e53fda0c108ea9
pixels_mfeat_pix:
  <<: *mfeat
  domain: image
  about: Handwritten digits (in mvlearn); 64 components of pixels
  url: https://raw.githubusercontent.com/mvlearn/mvlearn/b9074806baca133d6d7454376ba360370afd6e6b/multiview/datasets/UCImultifeature/mfeat-pix.csv
  checksum: sha256:4aabd68ecf903736cabcaa1c8e4b32e62384c827ced972e540ac2580d1bd26bd
table_ames:
  kind: *prepared
  group: decock2011
  about: Houses in Ames by neighbourhood, without their coordinates (in modeldata); 64 components
  credit: De Cock 2011
  licence: MIT
table_hill_cells:
  kind: *prepared
  group: hill2007
  about: Imaged cells, well or poorly segmented (in modeldata); 56 standardised measurements
  credit: Hill et al. 2007
  licence: MIT
table_hpc:
  kind: *prepared
  group: kuhn2013_hpc
  about: 4,000 computing jobs by run time (in modeldata); logarithms of counts, standardised, and one-hot categories
  credit: Kuhn and Johnson 2013
  licence: MIT

series_arrowhead: &series
  kind: *prepared
  domain: series
  group: arrowhead
  about: Outlines of arrowheads by type (in sktime); 64 components
  credit: Ye and Keogh 2009, and the UCR/UEA archive
  licence: BSD-3-Clause, of the package
series_italypowerdemand:
  <<: *series
  group: italypowerdemand
  about: A day's demand for power in Italy by season (in sktime); 24 hours
  credit: Keogh et al. 2006, and the UCR/UEA archive
series_gunpoint:
  <<: *series
  group: gunpoint
  about: A hand's motion, drawing a gun or pointing (in sktime); 64 components
  credit: Ratanamahatana and Keogh 2004, and the UCR/UEA archive
series_acsf1:
  <<: *series
  group: acsf1
  about: Power drawn by household appliances, by kind (in sktime); 64 components
  credit: Gisler et al. 2013, and the UCR/UEA archive

text_googlenews: &text
  kind: zoo.texts:Lines
  group: googlenews
  about: 6,000 news headlines by story (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: Yin and Wang 2014
  licence: not stated
  url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/master/data/T
  draw: 6000
text_biomedical:
  <<: *text
  group: biomedical
  about: 3,000 titles of medical papers by subject (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: BioASQ, and Xu et al. 2017
  url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/master/data/biomedical/biomedical_true_text
  draw: 3000
text_snippets:
  <<: *text
  group: snippets
  about: 3,000 search results by topic (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: Phan et al. 2008
  url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/master/data/search_snippets/search_snippets_true_text
  draw: 3000
text_agnews:
  <<: *text
  group: agnews
  about: 3,000 news items by section (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: Gulli, and Zhang et al. 2015
  url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/master/data/agnewsdataraw-8000
  draw: 3000
text_tweets:
  <<: *text
  group: tweets
  about: 2,353 tweets by query (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: The TREC microblog track, and Yin and Wang 2016
  url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/7a2efc10e19c0aa0c6b5de8c4d487ceb2321cf4b/data/tweet-original-order.txt
  draw: null
