# The shipped event detector.
task: detector
data:
  source: ecb
  dev_topics: [2, 5, 12, 18, 21, 23, 34, 35]
  test_topics: [36, 37, 38, 39, 40, 41, 42, 43, 44, 45]
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12]}
training: {epochs: 10, patience: 10, batch_size: 8, learning_rate: 1.0e-3}
