# The shipped CHEER: the recipe of esl-unseen-topics.yaml on all topics but the four that calibrate it.
data: {source: esl, dev_topics: [14, 22, 37, 41], chains: benchmarks/configs/esl.chains, extra: [written-causes]}
graph: {reach: 50}
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12], attention: [5, 6, 7, 8, 9, 10]}
model: {dropout: 0.3, pooling: 0.5}
loss: {tau: 0}
training: {epochs: 6, patience: 6, keep: last, batch_size: 2, learning_rate: 1.0e-3, edge_weight_rate: 30}
