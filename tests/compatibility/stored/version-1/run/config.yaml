task: causal
data:
  source: corpus.jsonl
  dev_topics:
  - t5
  test_topics: []
  skip_topics: []
  protocol: null
  folds: 5
  chains: gold
  extra: []
graph:
  edge_types:
  - E1
  - E21
  - E22
  - E3
  candidates: all
  reach: 100
  skip_kinds: []
encoder:
  name: @HERE@/encoder
  layers:
  - 1
  - 2
  attention:
  - 1
  context: sentence
  window: 32
  step: 16
  markers: false
  fine_tune: false
model:
  architecture: laptop
  width: 4
  layers: 1
  heads: 2
  dropout: 0.2
  centrality: predicted
  aggregation: attention
  reads_text: true
  pooling: 0.5
  edge_weights: true
  residual: true
  backend: auto
loss:
  beta: 0.75
  tau: 2.0
  centrality: 0.1
  direction: 0.2
training:
  epochs: 12
  patience: 12
  keep: best
  batch_size: 2
  learning_rate: 0.01
  edge_weight_rate: 1.0
  weight_decay: 0.01
  warmup: 0.08
  decay: true
  clip: 1.0
  accelerator: auto
  precision: 32-true
seed: 0
grid: null
