"""Additions to the stock `textattack attack` command. None changes a run that works without the plugin."""

import functools
import pkgutil
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.plugin.stock_labels import classes_of, match_dataset, matching_labels
from textattack_probe.utils.notices import notice, one_line
from textattack_probe.utils.validation import check_names, parse_options

_CLASSES = "_textattack_probe_classes"


def extend_command(our_names: Mapping[str, str]) -> None:
    """Report bad input plainly, read data files and defended folders, and let our results correct the summary table."""
    from textattack import DatasetArgs, ModelArgs
    from textattack.commands.attack_command import AttackCommand
    from textattack.goal_functions import ClassificationGoalFunction
    from textattack.loggers import AttackLogManager

    ClassificationGoalFunction.init_attack_example = matching_labels(ClassificationGoalFunction.init_attack_example)
    AttackCommand.run = _with_plain_errors(AttackCommand.run, our_names)
    DatasetArgs._create_dataset_from_args = _with_data_files(DatasetArgs._create_dataset_from_args)
    ModelArgs._create_model_from_args = _with_our_loading(ModelArgs._create_model_from_args, our_names)
    AttackLogManager.log_summary_rows = _with_our_rows(AttackLogManager.log_summary_rows)


def _with_plain_errors(run: Callable[..., None], our_names: Mapping[str, str]) -> Callable[..., None]:
    @functools.wraps(run)
    def wrapper(command: object, args: Namespace) -> None:
        try:
            _check_options(args, our_names)
            run(command, args)
        except ValueError as error:
            # TextAttack hides what a --*-from-file script raised behind "Failed to import file".
            cause = error if isinstance(error, ProbeError) else error.__context__
            if not isinstance(cause, ProbeError):
                raise
            print(one_line(f"textattack-probe: {cause}"), file=sys.stderr)
            raise SystemExit(2) from None

    return wrapper


def _check_options(args: Namespace, our_names: Mapping[str, str]) -> None:
    specs = [args.attack_recipe, args.search_method, args.transformation, args.goal_function, *args.constraints]
    for spec in specs:
        if spec and spec.partition("^")[0] in our_names:
            name, options = parse_options(spec)
            cls = pkgutil.resolve_name(our_names[name])
            check_names(name, getattr(cls, "build", cls), options)


def _with_data_files(create: Callable[[Namespace], object]) -> object:
    def wrapper(args: Namespace) -> object:
        source = str(args.dataset_from_file or "")
        if not source or Path(source.partition("^")[0]).suffix in (".py", ".pyc"):
            return create(args)
        # The readers sit in a higher layer, so they are found by name.
        load_dataset = pkgutil.resolve_name("textattack_probe:load_dataset")
        path, options = parse_options(source)
        check_names("--dataset-from-file", load_dataset, options)
        dataset = load_dataset(path, **options)
        if _CLASSES in vars(args):
            match_dataset(dataset, vars(args).pop(_CLASSES))
        if args.filter_by_labels:
            dataset.filter_by_labels_(args.filter_by_labels)
        return dataset

    return staticmethod(wrapper)


def _with_our_loading(create: Callable[[Namespace], object], our_names: Mapping[str, str]) -> object:
    def wrapper(args: Namespace) -> object:
        source = str(args.model_from_file or "")
        load_victim = pkgutil.resolve_name("textattack_probe:load_victim")
        if args.model_from_huggingface and str(vars(args).get("attack_recipe")).partition("^")[0] in our_names:
            # TextAttack would open some checkpoints as another model than the one that was saved.
            name, options = parse_options(args.model_from_huggingface)
            check_names("--model-from-huggingface", load_victim, options)
            model = load_victim(name, **options)
        elif source and Path(source.partition("^")[0]).is_dir():
            folder, options = parse_options(source)
            check_names("--model-from-file", load_victim, options)
            model = load_victim(folder, **options)
        else:
            model = create(args)
            _warn_of_another_task(model)
        # `textattack eval` makes the model and then the data, and compares their class numbers with no goal between.
        vars(args)[_CLASSES] = classes_of(model)
        return model

    return staticmethod(wrapper)


def _warn_of_another_task(wrapper: object) -> None:
    """Our components refuse such a model. A stock recipe runs as it does without the plugin."""
    check_saved_task = pkgutil.resolve_name("textattack_probe.models.pretrained:check_saved_task")
    network = getattr(wrapper, "model", None)
    try:
        if hasattr(getattr(network, "config", None), "architectures"):
            check_saved_task(network)
    except ProbeError as error:
        notice(str(error))


def _with_our_rows(log_rows: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(log_rows)
    def wrapper(manager: Any, rows: list[list[object]], title: str, window_id: str) -> None:
        if window_id == "attack_results_summary" and all(hasattr(r, "mend_summary") for r in manager.results):
            rows = manager.results[0].mend_summary(rows, manager.results)
        log_rows(manager, rows, title, window_id)

    return wrapper
