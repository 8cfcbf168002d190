# The shipped inference generator.
task: generator
examples: {atomic: 1, torque: 1, esl: 1, written: 8}
model: {base: google/flan-t5-small, rank: 12}
training: {epochs: 1, batch_size: 8, learning_rate: 2.0e-3, warmup: 0.04}
