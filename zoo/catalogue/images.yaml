mnist_pixels:
  kind: zoo.images:Idx
  about: &mnist MNIST (LeCun et al. 1998)
  group: mnist
  file: images/mnist.npz
  url: https://ossci-datasets.s3.amazonaws.com/mnist/
  checksums: # as torchvision ships them
    train-images-idx3-ubyte.gz: md5:f68b3c2dcbeaaa9fbdd348bbdeb94873
    train-labels-idx1-ubyte.gz: md5:d53e105ee54ea40749a09fcbcd1e9432
    t10k-images-idx3-ubyte.gz: md5:9fb629c4189551a2d022fa330f9573f3
    t10k-labels-idx1-ubyte.gz: md5:ec29112dd5afa0611ce80d1b7f02629c

fashion_mnist_pixels:
  kind: zoo.images:Idx
  about: &fashion Fashion-MNIST (Xiao et al. 2017)
  group: fashion_mnist
  file: images/fashion_mnist.npz
  url: https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/
  checksums: # as the publisher's README gives them
    train-images-idx3-ubyte.gz: md5:8d4fb7e6c68d591d4c3dfef9ec88bf0d
    train-labels-idx1-ubyte.gz: md5:25c81989df183df01b3e8a0aad5dffbe
    t10k-images-idx3-ubyte.gz: md5:bef4ecab320f06d8554ea6380940ec79
    t10k-labels-idx1-ubyte.gz: md5:bb300cfdad3c16e7a12a480ee83cd310
  class_names: [T-shirt/top, Trouser, Pullover, Dress, Coat, Sandal, Shirt, Sneaker, Bag, Ankle boot]

cifar10_pixels:
  kind: zoo.images:Cifar
  about: &cifar CIFAR-10 (Krizhevsky 2009)
  group: cifar10
  file: images/cifar10.npz
  url: https://www.cs.toronto.edu/~kriz/
  checksums: # as the publisher's page gives it
    cifar-10-binary.tar.gz: md5:c32a1d4ab5d03f1284b67883e8d87530
  class_names: [airplane, automobile, bird, cat, deer, dog, frog, horse, ship, truck]

olivetti_pixels:
  kind: zoo.images:Olivetti
  about: &olivetti Olivetti faces (AT&T Laboratories Cambridge)
  group: olivetti
  file: images/olivetti.npz
  url: https://ndownloader.figshare.com/files/5976027
  checksums: # as scikit-learn ships it
    olivettifaces.mat: sha256:b612fb967f2dc77c9c62d3e1266e0c73d5fca46a4b8906c18e454d41af987794

mnist: {kind: &features "zoo.images:EncodedImages", pixels: mnist_pixels, paper: true, about: *mnist, size: 60000}
fashion_mnist: {kind: *features, pixels: fashion_mnist_pixels, paper: true, about: *fashion, size: 60000}
cifar10: {kind: *features, pixels: cifar10_pixels, paper: true, about: *cifar, size: 50000}
olivetti: {kind: *features, pixels: olivetti_pixels, about: *olivetti, size: 400, classes: 40}

mammoth:
  kind: zoo.arrays:PointCloud
  domain: points
  about: Mammoth skeleton in 3-D (Smithsonian Institution; points by Noichl, Coenen and Pearce)
  file: images/mammoth.npz
  url: https://raw.githubusercontent.com/PAIR-code/understanding-umap/master/raw_data/mammoth_3d.json
