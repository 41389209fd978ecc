clusters: {kind: "zoo.synthetic:Clusters", domain: synthetic, about: Gaussian clusters}
circle: {kind: "zoo.synthetic:Circle", domain: synthetic, about: A circle}
lineage: {kind: "zoo.synthetic:Lineage", domain: synthetic, about: Gaussian clusters along a line}
swiss_roll: {kind: "zoo.synthetic:SwissRoll", domain: synthetic, about: Swiss roll}
swiss_hole: {kind: "zoo.synthetic:SwissHole", domain: synthetic, about: Swiss roll with a hole}
gaussian_noise: {kind: "zoo.synthetic:Noise", domain: synthetic, about: Gaussian noise}
uniform_noise: {kind: "zoo.synthetic:Noise", domain: synthetic, about: Uniform noise}
laplace_noise: {kind: "zoo.synthetic:Noise", domain: synthetic, about: Laplace noise}
