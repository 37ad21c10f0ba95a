"""The kinds of `defend`, each registered once."""

from textattack_probe.defenses.kinds.abstain import Abstain
from textattack_probe.defenses.kinds.augment import Augment
from textattack_probe.defenses.kinds.base import DefenseKind
from textattack_probe.defenses.kinds.explicit import Explicit
from textattack_probe.defenses.kinds.rerank import Rerank
from textattack_probe.defenses.kinds.restore import Restore
from textattack_probe.defenses.kinds.windows import Windows

KINDS: dict[str, DefenseKind] = {
    kind.name: kind for kind in (Restore(), Windows(), Rerank(), Explicit(), Abstain(), Augment())
}
