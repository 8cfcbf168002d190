# ecb-laptop.yaml for generators that are too slow for all of ECB+. `coref_table.py --generators` replaces the source
# with files that hold only the topics 5, 9, 10, 11, 16, 38, 39 and 40.
task: coreference
data:
  source: ecb
  dev_topics: [5]
  test_topics: [38, 39, 40]
  within_stories: true
graph: {neighbours: null}
encoder: {name: sentence-transformers/all-MiniLM-L12-v2, layers: [8, 12]}
model: {variant: intra-span, narrow: 16, hidden: 64, dropout: 0.5, features: trigger}
training: {epochs: 6, patience: 6, batch_size: 1024, learning_rate: 5.0e-3}
seeds: 5
