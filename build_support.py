"""Build step that ships the start-up hook, which has to lie directly in site-packages."""

from pathlib import Path

from setuptools.command.build_py import build_py

# The name sorts after `__editable__*.pth`, so an editable checkout is importable by the time the hook runs.
HOOK = Path("textattack_probe/plugin/textattack_probe_hook.pth")


class BuildWithHook(build_py):
    """`build_py` that also installs the `.pth` file, for wheels and for editable installs."""

    def run(self) -> None:
        super().run()
        folder = self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        self.mkpath(folder)
        self.copy_file(str(HOOK), str(Path(folder, HOOK.name)), preserve_mode=False)
