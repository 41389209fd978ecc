sklearn_digits: {kind: "zoo.arrays:Bundled", domain: image, group: optdigits, about: "8 x 8 digits (UCI 80), from scikit-learn"}
sklearn_iris: {kind: "zoo.arrays:Bundled", group: iris, about: "Iris (UCI 53), from scikit-learn"}
sklearn_wine: {kind: "zoo.arrays:Bundled", group: wine, about: "Wine (UCI 109), from scikit-learn"}
sklearn_breast_cancer:
  {kind: "zoo.arrays:Bundled", group: wisconsin, about: "Wisconsin diagnostic breast cancer (UCI 17), from scikit-learn"}
