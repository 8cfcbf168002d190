# The shipped coreference model.
task: coreference
data:
  source: ecb
  dev_topics: [2, 5, 12, 18, 21, 23, 34, 35]
  test_topics: [36, 37, 38, 39, 40, 41, 42, 43, 44, 45]
  subgroups: 2
graph: {neighbours: 48}
model: {features: context, layers: 1, narrow: 8, hidden: 64, dropout: 0.7}
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12]}
training: {epochs: 10, patience: 10, batch_size: 4096, learning_rate: 3.0e-3}
