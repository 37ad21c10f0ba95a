"""The kinds of `defend`, each registered once."""

from textattack_probe.defenses.abstain.kind import Abstain
from textattack_probe.defenses.augment.kind import Augment
from textattack_probe.defenses.explicit.kind import Explicit
from textattack_probe.defenses.kind import DefenseKind
from textattack_probe.defenses.normalize.kind import Normalize
from textattack_probe.defenses.rerank.kind import Rerank
from textattack_probe.defenses.restore.kind import Restore
from textattack_probe.defenses.windows.kind import Windows

# `defend auto` stacks them in this order, from the inside out.
KINDS: dict[str, DefenseKind] = {
    kind.name: kind for kind in (Windows(), Restore(), Normalize(), Rerank(), Explicit(), Abstain(), Augment())
}
