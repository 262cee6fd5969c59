# 16 x 16 images of pure noise, labelled at random. Testing each pixel "finds" activity;
# the corrected tests and the protocol should not. Set `effect: 1` to light a real patch.
data:
  generator: images
  rows: 200
  params: {side: 16, effect: 0}
selection: {method: holdout}
algorithms:
  logistic: {grid: {C: [0.01, 1]}}
analyses: [screen, permutation]
