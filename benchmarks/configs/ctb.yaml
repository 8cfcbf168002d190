# Causal-TimeBank: ten folds of shuffled documents, every pair within a sentence, and the next fold as dev.
# benchmarks/ctb_chains.py writes the chains.
data: {source: ctb, protocol: shared-topics, folds: 10, chains: benchmarks/configs/ctb.chains}
graph: {candidates: sentence}
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12], attention: [5, 6, 7, 8, 9, 10]}
model: {width: 64, layers: 1, dropout: 0.3, centrality: none}
loss: {tau: 0}
training: {epochs: 6, patience: 6, keep: last, batch_size: 2, learning_rate: 2.0e-3}
