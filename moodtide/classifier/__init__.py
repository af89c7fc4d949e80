"""Text in, probabilities out. Only `training` imports TensorFlow."""
