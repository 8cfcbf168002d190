# The paper's scorer, narrowed for two cores, with the similarity of the two triggers as added input.
# A small encoder, since 60,000 inferences must be encoded too.
task: coreference
data:
  source: ecb
  dev_topics: [2, 5, 12, 18, 21, 23, 34, 35]
  test_topics: [36, 37, 38, 39, 40, 41, 42, 43, 44, 45]
  within_stories: true
graph: {neighbours: null}
encoder: {name: sentence-transformers/all-MiniLM-L12-v2, layers: [8, 12]}
model: {variant: intra-span, narrow: 16, hidden: 64, dropout: 0.5, features: trigger}
training: {epochs: 4, patience: 4, batch_size: 8192, learning_rate: 5.0e-3}
seeds: 5
