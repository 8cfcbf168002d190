# The architecture of esl-paper-frozen.yaml under the protocol of ctb.yaml. It reads the same cached states as that.
data: {source: ctb, protocol: shared-topics, folds: 10, chains: benchmarks/configs/ctb.chains}
graph: {candidates: sentence}
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12], attention: [5, 6, 7, 8, 9, 10]}
model: {architecture: paper, width: 64, layers: 2, heads: 4, dropout: 0.2, centrality: none}
loss: {beta: 0.75, tau: 2, direction: 0}
training: {epochs: 8, patience: 4, batch_size: 4, learning_rate: 2.0e-3}
