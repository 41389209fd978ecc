# Labelled sets for pretraining, each read from corpus/NAME.npz in a data folder. They have no download as prepared.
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
  kind: *prepared
  group: mfeat
  about: Handwritten digits (in mvlearn); 64 components of standardised Fourier coefficients
  credit: van Breukelen, Duin et al. 1998
  licence: MIT, of the package
table_mfeat_fac:
  <<: *mfeat
  about: Handwritten digits (in mvlearn); 64 components of standardised profile correlations
table_mfeat_zer:
  <<: *mfeat
  about: Handwritten digits (in mvlearn); 47 standardised Zernike moments
pixels_mfeat_pix:
  <<: *mfeat
  domain: image
  about: Handwritten digits (in mvlearn); 64 components of pixels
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
  kind: *prepared
  domain: text
  group: googlenews
  about: 6,000 news headlines by story (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: Yin and Wang 2014
  licence: not stated
text_biomedical:
  <<: *text
  group: biomedical
  about: 3,000 titles of medical papers by subject (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: BioASQ, and Xu et al. 2017
text_snippets:
  <<: *text
  group: snippets
  about: 3,000 search results by topic (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: Phan et al. 2008
text_agnews:
  <<: *text
  group: agnews
  about: 3,000 news items by section (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: Gulli, and Zhang et al. 2015
text_tweets:
  <<: *text
  group: tweets
  about: 2,353 tweets by query (in short-text-clustering-enhancement); all-MiniLM-L6-v2 embeddings
  credit: The TREC microblog track, and Yin and Wang 2016
