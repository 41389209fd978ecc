baron_human:
  kind: counts
  paper: true
  about: Human pancreas (Baron et al. 2016, GSE84133)
  group: baron
  reader: baron
  urls: &human_donors
    - https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM2230nnn/GSM2230757/suppl/GSM2230757_human1_umifm_counts.csv.gz
    - https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM2230nnn/GSM2230758/suppl/GSM2230758_human2_umifm_counts.csv.gz
    - https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM2230nnn/GSM2230759/suppl/GSM2230759_human3_umifm_counts.csv.gz
    - https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM2230nnn/GSM2230760/suppl/GSM2230760_human4_umifm_counts.csv.gz
campbell:
  kind: counts
  paper: true
  about: Mouse hypothalamus (Campbell et al. 2017, GSE93374)
  label: clust_neurons # gives the paper's class counts; the cell types are clust_all
  reader: campbell
  urls:
    - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE93nnn/GSE93374/suppl/GSE93374_Merged_all_020816_DGE.txt.gz
    - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE93nnn/GSE93374/suppl/GSE93374_cell_metadata.txt.gz
pbmc68k:
  kind: counts
  paper: true
  about: Human blood, fresh 68k PBMC (Zheng et al. 2017)
  group: blood
  reader: pbmc68k
  urls:
    - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/fresh_68k_pbmc_donor_a/fresh_68k_pbmc_donor_a_filtered_gene_bc_matrices.tar.gz
    - https://raw.githubusercontent.com/10XGenomics/single-cell-3prime-paper/master/pbmc68k_analysis/68k_pbmc_barcodes_annotation.tsv
mouse_retina:
  kind: counts
  paper: true
  about: Mouse retina (GSE201402)
  reader: retina
  urls: ["https://zenodo.org/record/8163160/files/Mouse_retina.zip?download=1"]

baron_human_2k:
  kind: counts
  about: A quarter of the human pancreas cells of Baron et al. 2016 (GSE84133)
  group: baron
  stand_in_for: baron_human
  reader: baron
  urls: *human_donors
  draw: 2142
baron_mouse:
  kind: counts
  about: Mouse pancreas (Baron et al. 2016, GSE84133)
  group: baron
  reader: baron
  urls:
    - https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM2230nnn/GSM2230761/suppl/GSM2230761_mouse1_umifm_counts.csv.gz
    - https://ftp.ncbi.nlm.nih.gov/geo/samples/GSM2230nnn/GSM2230762/suppl/GSM2230762_mouse2_umifm_counts.csv.gz
campbell_200:
  kind: counts
  about: 200 mouse hypothalamus cells of Campbell et al. 2017 (GSE93374)
  group: campbell
  stand_in_for: campbell
  unlabelled: [miss]
pbmc68k_reduced:
  kind: counts
  about: 700 cells and 765 genes of the 68k PBMC (Zheng et al. 2017)
  group: blood
  stand_in_for: pbmc68k
  reader: pbmc68k_reduced
  urls: [https://raw.githubusercontent.com/scverse/scanpy/1.11.5/src/scanpy/datasets/10x_pbmc68k_reduced.h5ad]
  checksums:
    10x_pbmc68k_reduced.h5ad: sha256:e71d41e737c941559b7c57c9243bdb3d2c889c2adfdf00e3422ac6b46783676f
pbmc_facs:
  kind: counts
  about: Human blood, sorted PBMC (Zheng et al. 2017)
  group: blood
  stand_in_for: pbmc68k
cbmc:
  kind: counts
  about: Human cord blood, 500 genes (Stoeckius et al. 2017, GSE100866)
  group: blood
  unlabelled: [Unknown]
  reader: cbmc
  urls:
    - https://raw.githubusercontent.com/solevillar/scGeneFit-python/master/scGeneFit/data_files/CITEseq.mat
    - https://raw.githubusercontent.com/solevillar/scGeneFit-python/master/scGeneFit/data_files/CITEseq_names.mat
paul15:
  kind: counts
  about: Mouse myeloid progenitors (Paul et al. 2015, GSE72857)
  continuum: true
  reader: paul15
  urls: [https://exampledata.scverse.org/scanpy/paul15.h5]
  group: blood
zilionis_lung:
  kind: counts
  about: Mouse lung immune cells (Zilionis et al. 2019, GSE127465)
  group: blood
worm_neuron:
  kind: counts
  about: C. elegans neurons (Cao et al. 2017, GSE98561)
  reader: scdcc
  urls: [https://raw.githubusercontent.com/ttgump/scDCC/master/data/Small_Datasets/worm_neuron_cell.h5]
mouse_bladder:
  kind: counts
  about: Mouse bladder (Han et al. 2018, GSE108097)
  reader: scdcc
  urls: [https://raw.githubusercontent.com/ttgump/scDCC/master/data/Small_Datasets/mouse_bladder_cell_select_2100.h5]
human_kidney:
  kind: counts
  about: Human kidney, 2,000 genes (Young et al. 2018)
  reader: scdcc
  urls: [https://raw.githubusercontent.com/ttgump/scDCC/master/data/Small_Datasets/human_kidney_counts_top2000.h5]
