data:
  dev_topics:
  - t5
  source: corpus.jsonl
encoder:
  attention:
  - 1
  layers:
  - 1
  - 2
  name: encoder
  step: 16
  window: 32
model:
  heads: 2
  layers: 1
  pooling: 0.5
  width: 4
training:
  batch_size: 2
  epochs: 12
  learning_rate: 0.01
  patience: 12
