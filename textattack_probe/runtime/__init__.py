"""The defenses' light core. The wrappers in `defenses/` call it, and an exported wheel holds a copy of it.

Rules. The copy has another name and little around it, so all imports are relative or of the standard library, numpy,
regex, rapidfuzz, wordfreq, anyascii and confusable-homoglyphs. Files of data lie beside the code that reads them. The
code takes any string from any thread, in linear time, and raises `ValueError` for a bad entry.

A kind of defense is the module or package `runtime/<kind>`, with a function `from_entry(entry) -> Layer` that takes its
entry in defense.json. A wheel imports and depends on only what the modules of its own kinds import.

- `layers.Layer` has one method, `scores(model, examples) -> rows`, with numpy rows of probabilities in and out. It
  calls `model.predict` once. `layers.stack` nests layers, so a whole stack calls the user's model once too.
- `views.ViewLayer` is the layer around a detector. A subclass only names its `kinds` of view and yields
  `views(text)`. The detected class gets the highest score of the original and the views, each lowered by the penalty
  that `calibrated` has set for its kind. A text that is too much work to read whole is flagged.
- `guard.Guard` is a wheel's `protect`.
- `defenses.layered.LayerDefense` makes a `ModelWrapper` of a layer, and `defenses.layered.calibrated` calibrates one.

Stacking. An inner layer makes its views of every view of an outer one, and their penalties add up. So `windows`, which
makes many cheap views, goes innermost: the costly ones are then made once for a text, not once for each window. Equal
views are scored once, and a layer should yield no view that it can tell to be pointless, since each one costs its
windows too.
"""
