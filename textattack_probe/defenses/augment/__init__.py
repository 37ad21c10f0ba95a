"""The `augment` defense trains a model on adversarial copies."""
