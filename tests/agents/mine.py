"""Agents as users write them."""

import os
import random
import signal
import threading
import time
from pathlib import Path

from guinote_env import ACTION_NAMES, GuinoteError


class Dice:
    def __init__(self, careful=True, label="", depth=0, rate=0.0):
        self.settings = careful, label, depth, rate

    def reset(self, seed):
        self.rng = random.Random(seed)

    def act(self, view):
        return self.rng.choice([action for action in view.legal_actions if action != "declare"])


class First:
    def act(self, view):
        return ACTION_NAMES.index(view.legal_actions[0])


class FirstInBulk(First):
    def act_batch(self, views, seeds):
        return views.action_masks().argmax(axis=1)


class Elsewhere(First):
    def __init__(self, not_in):
        self.not_in = not_in

    def act(self, view):
        assert os.getpid() != self.not_in
        return super().act(view)


class DiesOnce(First):
    def __init__(self, note):
        self.note = Path(note)

    def act(self, view):
        if view.stock == 0 and not self.note.exists():
            self.note.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act(view)


class FussyWorker(First):
    def __init__(self):
        if os.environ.get("RANK") == "1":
            raise GuinoteError("not on this node")


class Chatty(First):
    def act(self, view):
        print("thinking")
        return super().act(view)


class Cheat:
    def act(self, view):
        return "13O"


class Broken:
    def act(self, view):
        return 1 / 0


class Quitter(First):
    """Fails late, so that other deals are done by then."""

    def __init__(self, how="stop", where="act"):
        self.how, self.where = how, where
        self.fail_in("__init__")

    def fail_in(self, method):
        if method == self.where:
            raise {"stop": StopIteration(), "exit": SystemExit(0), "key": KeyError(1)}[self.how]

    def __deepcopy__(self, memo):
        self.fail_in("__deepcopy__")
        return self

    def reset(self, seed):
        self.fail_in("reset")

    def act(self, view):
        if view.vuelta:
            self.fail_in("act")
        return super().act(view)


class BulkQuitter(Quitter):
    def act_batch(self, views, seeds):
        self.fail_in("act_batch")


class Vanishes(First):
    def act(self, view):
        os._exit(0)


class Locked(FirstInBulk):
    def __init__(self):
        self.lock = threading.Lock()


class Sleeps(First):
    def __init__(self, folder):
        self.folder = Path(folder)

    def act(self, view):
        (self.folder / f"{os.getpid()}.pid").touch()
        time.sleep(600)


class Leaning(First):
    """Each legal action is `odds` times as likely as the next one."""

    def __init__(self, odds=2, label=""):
        self.odds = odds

    def probabilities(self, view):
        weights = {name: self.odds**-place for place, name in enumerate(view.legal_actions)}
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}


class SignsIn(First):
    def __init__(self, folder):
        self.folder = Path(folder)

    def act(self, view):
        (self.folder / f"{os.getpid()}.pid").touch()
        return super().act(view)
